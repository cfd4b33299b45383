// Asks a real API server what expressions come to. Each is an audit annotation of a ValidatingAdmissionPolicy that
// ignores failures, so one request evaluates them all, and an error leaves its annotation out of the audit log.
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { request as httpRequest } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { eventually, startControlPlane } from '../support/control-plane.js';
import { grants, sample, sampleDefinition, user } from './sample.js';

export const REFUSED = 'refused';
export const ERROR = 'error';

const API_VERSION = 'admissionregistration.k8s.io/v1';
const ANNOTATIONS_A_POLICY = 20;

const SAMPLES = '/apis/example.com/v1/namespaces/default/samples?dryRun=All';
const POLICIES = `/apis/${API_VERSION}/validatingadmissionpolicies`;

const policyOf = (name, spec) => ({
  apiVersion: API_VERSION,
  kind: 'ValidatingAdmissionPolicy',
  metadata: { name },
  spec: {
    matchConstraints: {
      resourceRules: [{ apiGroups: ['*'], apiVersions: ['v1'], resources: ['samples'], operations: ['CREATE'] }],
    },
    ...spec,
  },
});

const annotating = (name, texts) =>
  policyOf(name, {
    failurePolicy: 'Ignore',
    auditAnnotations: [...texts].map(([key, valueExpression]) => ({ key, valueExpression })),
  });

function bind(plane, name) {
  const binding = { metadata: { name }, spec: { policyName: name, validationActions: ['Deny'] } };
  return create(plane, `/apis/${API_VERSION}/validatingadmissionpolicybindings`, binding);
}

async function create(plane, path, object) {
  const { status, body } = await plane.request('POST', path, object);
  if (status !== 201) throw new Error(`POST ${path}: ${body.message}`);
}

/**
 * So that it can be rolled back, a server takes only its predecessor's functions in new policies, and all of its own
 * in stored ones. A policy that uses the newest is therefore put straight into this test's etcd.
 */
async function store(plane, policy) {
  const base64 = (text) => Buffer.from(text).toString('base64');
  const key = base64(`/registry/validatingadmissionpolicies/${policy.metadata.name}`);
  const socketPath = join(dirname(plane.kubeconfig), 'etcd:1');
  const put = httpRequest({ socketPath, method: 'POST', path: '/v3/kv/put' });
  const [response] = await once(put.end(JSON.stringify({ key, value: base64(JSON.stringify(policy)) })), 'response');
  response.resume();
  if (response.statusCode !== 200) throw new Error(`etcd answered ${response.statusCode}`);
}

const TOO_NEW = /undeclared reference to '(slice|flatten|sort|sortBy|range|lists|reverse|distinct)'/;

async function annotationsOfRequest(plane, log) {
  const { headers } = await plane.request('POST', SAMPLES, sample, { as: user });
  const entry = new RegExp(`^.*${headers['audit-id']}.*\n`, 'm');
  return JSON.parse(await eventually(() => entry.exec(readFileSync(log, 'utf8'))?.[0])).annotations;
}

/** Installs one policy's worth of `[key, text]`. Resolves with a function from a request's annotations to outcomes. */
async function installBatch(plane, name, texts) {
  const batch = new Map([['ran', "'yes'"], ...texts]);
  const { status, body } = await plane.request('POST', POLICIES, annotating(name, batch));
  const causes = status === 201 ? [] : body.details.causes;
  const keyOf = ({ field }) => [...batch.keys()][/\d+/.exec(field)[0]];
  const tooNew = causes.filter(({ message }) => TOO_NEW.test(message)).map(keyOf);
  const refused = causes.map(keyOf).filter((key) => !tooNew.includes(key));
  // A stored expression that does not compile is just an error. One that is never reached errs for no other reason.
  const probes = tooNew.map((key) => [`${key}-compiles`, `true ? 'yes' : ${batch.get(key)}`]);
  const remaining = [...batch].filter(([key]) => !refused.includes(key));
  if (status !== 201) await store(plane, annotating(name, [...remaining, ...probes]));
  await bind(plane, name);
  return (annotations) => {
    const compiles = (key) => (tooNew.includes(key) ? annotations[`${name}/${key}-compiles`] : !refused.includes(key));
    return texts.map(([key]) => [key, compiles(key) ? (annotations[`${name}/${key}`] ?? ERROR) : REFUSED]);
  };
}

/** Only a validation has the authorizer. This one looks the value up in a map, so that the denial quotes it. */
async function installValidation(plane, name, text) {
  const { status } = await plane.request(
    'POST',
    POLICIES,
    policyOf(name, {
      matchConditions: [{ name, expression: `object.metadata.name == '${name}'` }],
      validations: [{ expression: `{'': true}[${text}]` }],
    }),
  );
  if (status !== 201) return () => [[name, REFUSED]];
  await bind(plane, name);
  return async () => {
    const { body } = await plane.request('POST', SAMPLES, { ...sample, metadata: { name } }, { as: user });
    return [[name, /resulted in error: no such key: (<.*>)$/s.exec(body.message)?.[1] ?? ERROR]];
  };
}

async function outcomesOf(plane, log, texts) {
  const keyed = texts.map((text, index) => [`e${index}`, text]);
  const readers = [];
  for (const [key, text] of keyed)
    if (text.includes('authorizer')) readers.push(await installValidation(plane, key, text));
  const others = keyed.filter(([, text]) => !text.includes('authorizer'));
  const names = [];
  while (others.length > 0) {
    names.push(`batch-${names.length}`);
    readers.push(await installBatch(plane, names.at(-1), others.splice(0, ANNOTATIONS_A_POLICY - 1)));
  }
  const whenAllRan = async () => {
    const annotations = await annotationsOfRequest(plane, log);
    return names.every((name) => annotations[`${name}/ran`]) && annotations;
  };
  const annotations = await eventually(whenAllRan, { interval: 500, timeout: 180_000, what: 'the policies' });
  const outcomes = new Map((await Promise.all(readers.map((read) => read(annotations)))).flat());
  return keyed.map(([key]) => outcomes.get(key));
}

/** For each expression of type string: its value, ERROR, or REFUSED if the server would not compile it. */
export async function askApiServer(texts) {
  const folder = mkdtempSync(join(tmpdir(), 'tollgate-audit-'));
  const [log, rules] = [join(folder, 'audit.log'), join(folder, 'rules.json')];
  const rule = { level: 'Metadata', verbs: ['create'], resources: [{ group: 'example.com' }] };
  writeFileSync(
    rules,
    JSON.stringify({ apiVersion: 'audit.k8s.io/v1', kind: 'Policy', omitStages: ['RequestReceived'], rules: [rule] }),
  );
  const plane = await startControlPlane({
    apiServerFlags: [`--audit-log-path=${log}`, `--audit-policy-file=${rules}`],
  });
  try {
    await create(plane, '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', sampleDefinition);
    for (const item of grants) await create(plane, `/apis/${item.apiVersion}/${item.kind.toLowerCase()}s`, item);
    return await outcomesOf(plane, log, texts);
  } finally {
    await plane.stop();
    rmSync(folder, { recursive: true });
  }
}
