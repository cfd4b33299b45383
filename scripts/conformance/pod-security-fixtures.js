// The built-in `pod-security` on Kubernetes' own fixtures for v1.34. A fixture's folder gives its level and verdict,
// and its name the check that is to fail.
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { documentOf, readDocuments } from '#src/documents/read.js';
import { Engine } from '#src/engine/engine.js';
import { FileFacts } from '#src/engine/file-facts.js';
import { compilePolicies } from '#src/engine/load.js';
import { withServerDefaults } from '#src/kubernetes/defaults.js';
import { admissionRequest, reviewBytes } from '#src/kubernetes/requests.js';
import { userOf } from '#src/kubernetes/users.js';

const FORMS = {
  'as a Pod': (pod) => pod,
  'in a CronJob': ({ metadata: { name, ...metadata }, spec }) => ({
    apiVersion: 'batch/v1',
    kind: 'CronJob',
    metadata: { name },
    spec: { schedule: '@daily', jobTemplate: { spec: { template: { metadata, spec } } } },
  }),
};

/** Kubernetes lets these checks report what their baseline counterparts deny. Here the baseline rule keeps that. */
const COUNTERPARTS = {
  restrictedvolumes: 'hostpathvolumes',
  capabilities_restricted: 'capabilities_baseline',
  seccompprofile_restricted: 'seccompprofile_baseline',
};

async function engineFor(level) {
  const spec = { use: 'pod-security', params: { level } };
  const policy = documentOf({ apiVersion: 'tollgate.dev/v1', kind: 'Policy', metadata: { name: level }, spec }, level);
  const { modules } = await compilePolicies([policy], { mode: 'offline' });
  return new Engine(modules, { facts: new FileFacts({ context: [] }) });
}

async function agrees({ engine, file, verdict }, wrap) {
  const object = withServerDefaults(wrap(readDocuments([file]).documents[0].value));
  const request = admissionRequest({ object, user: userOf('guest') });
  const { violations } = await engine.decide('validate', reviewBytes(request));
  const check = basename(file).replace(/\d+\.yaml$/, '');
  const failed = violations.filter(({ cause }) => cause === 'failed').map(({ rule }) => rule.toLowerCase());
  if (failed.length < violations.length) return false;
  return verdict === 'pass' ? failed.length === 0 : failed.includes(check) || failed.includes(COUNTERPARTS[check]);
}

export default async function checkFixtures(checkout) {
  const fixtures = [];
  for (const level of ['baseline', 'restricted']) {
    const engine = await engineFor(level);
    for (const verdict of ['pass', 'fail']) {
      const folder = join(checkout, 'test/testdata', level, 'v1.34', verdict);
      fixtures.push(...readdirSync(folder).map((name) => ({ engine, verdict, file: join(folder, name) })));
    }
  }
  let allAgree = fixtures.length > 0;
  for (const [form, wrap] of Object.entries(FORMS)) {
    let agreeing = 0;
    for (const fixture of fixtures) {
      if (await agrees(fixture, wrap)) agreeing++;
      else console.log(`  ${fixture.file}, ${form}: expected it to ${fixture.verdict}`);
    }
    console.log(`  pod-security: ${agreeing} of ${fixtures.length} fixtures for v1.34 get their verdict ${form}`);
    allAgree &&= agreeing === fixtures.length;
  }
  return allAgree;
}
