// The suites that define the built-in policies: they pass, they can fail, and the webhook agrees.
import test from 'ava';
import { JSONPath } from 'jsonpath-plus';
import { readDocuments } from '#src/documents/read.js';
import { FileFacts } from '#src/engine/file-facts.js';
import { withServerDefaults } from '#src/kubernetes/defaults.js';
import { applyPatch } from '#src/kubernetes/patch.js';
import { admissionRequest, reviewBytes } from '#src/kubernetes/requests.js';
import { userOf } from '#src/kubernetes/users.js';
import { folderWith, policy } from '../support/cli.js';
import { lastLine, stream } from '../support/manifests.js';
import { send, startServer } from '../support/server.js';

/** Each copy of the expectations has one of them wrong. */
function flipsOf({ allowed, patched, message, values = {}, ...rest }) {
  const expect = { allowed, patched, message, values, ...rest };
  return [
    allowed !== undefined && { allowed: !allowed },
    patched !== undefined && { patched: !patched },
    message !== undefined && { message: `not ${message} at all` },
    ...Object.keys(values).map((path) => ({ values: { ...values, [path]: [] } })),
  ].flatMap((flip) => (flip ? [{ ...expect, ...flip }] : []));
}

async function serve(t, { policies, context = [] }) {
  const at = folderWith(t, { 'policies.json': stream(policies), 'context.json': stream(context) });
  const server = await startServer(t, ['-p', at('policies.json'), '--context', at('context.json')]);
  await server.ready();
  return server.url;
}

/** Plays the API server's part. */
async function overHttp(url, { user, groups, object, oldObject, resource }, cluster) {
  const defaulted = (value) => value && withServerDefaults(value, { cluster });
  const post = async (route, value) => {
    const request = admissionRequest({
      user: userOf(user, groups),
      object: value,
      oldObject: defaulted(oldObject),
      resource,
    });
    return (await send(`${url}/${route}`, reviewBytes(request))).response;
  };
  const mutation = await post('mutate', defaulted(object));
  const patch = mutation.patch ? JSON.parse(Buffer.from(mutation.patch, 'base64')) : [];
  const stored = defaulted(applyPatch(defaulted(object), patch));
  const { allowed, status } = mutation.allowed ? await post('validate', stored) : mutation;
  return { allowed, message: status?.message, patched: patch.length > 0, stored };
}

for (const name of ['toleration-rbac', 'build-isolation', 'annotations', 'metadata', 'node-requirements']) {
  const file = `test/fixtures/cases/${name}.yaml`;
  const suite = readDocuments([file]).documents[0].value;
  const { cases } = suite.spec;

  test(`${name}: every case passes`, async (t) => {
    const { code, stdout } = await policy(['test', file]);
    t.deepEqual([code, lastLine(stdout)], [0, `${cases.length} passed, 0 failed`], stdout);
  });

  test(`${name}: every case fails with any one expectation flipped`, async (t) => {
    const flipped = cases.flatMap((testCase) => flipsOf(testCase.expect).map((expect) => ({ ...testCase, expect })));
    const at = folderWith(t, { 'test.json': { ...suite, spec: { ...suite.spec, cases: flipped } } });
    const { code, stdout } = await policy(['test', at()]);
    t.true(flipped.length > cases.length);
    t.deepEqual([code, lastLine(stdout)], [1, `0 passed, ${flipped.length} failed`]);
  });

  test(`${name}: the webhook gives the same answers`, async (t) => {
    const url = await serve(t, suite.spec);
    const { clusterObjects } = new FileFacts({ context: suite.spec.context ?? [] });
    for (const testCase of cases) {
      const { message, values = {}, ...flags } = testCase.expect;
      const answer = await overHttp(url, testCase, clusterObjects);
      t.like(answer, flags, testCase.name);
      if (message) t.true(answer.message.includes(message), testCase.name);
      for (const [path, expected] of Object.entries(values)) {
        t.deepEqual(JSONPath({ path, json: answer.stored }), expected, testCase.name);
      }
    }
  });
}
