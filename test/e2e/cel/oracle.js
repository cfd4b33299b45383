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

export const policyOf = (name, texts) => ({
  apiVersion: API_VERSION,
  kind: 'ValidatingAdmissionPolicy',
  metadata: { name },
  spec: {
    failurePolicy: 'Ignore',
    matchConstraints: {
      resourceRules: [
        { apiGroups: ['example.com'], apiVersions: ['v1'], resources: ['samples'], operations: ['CREATE'] },
      ],
    },
    auditAnnotations: [...texts].map(([key, valueExpression]) => ({ key, valueExpression })),
  },
});

export const bindingOf = (name) => ({
  apiVersion: API_VERSION,
  kind: 'ValidatingAdmissionPolicyBinding',
  metadata: { name },
  spec: { policyName: name, validationActions: ['Deny'] },
});

/** As many as a policy takes, by their keys, with one more that shows that the policy ran. */
export function batchesOf(texts) {
  const size = ANNOTATIONS_A_POLICY - 1;
  const keyed = texts.map((text, index) => [`e${index}`, text]);
  const batch = (_, index) => new Map([['ran', "'yes'"], ...keyed.slice(index * size, (index + 1) * size)]);
  return Array.from({ length: Math.ceil(texts.length / size) }, batch);
}

/** Each text's value, or ERROR, from annotations named `POLICY/KEY`. */
export function outcomesOf(texts, annotations) {
  const values = new Map(Object.entries(annotations).map(([name, value]) => [name.split('/').at(-1), value]));
  return texts.map((_, index) => values.get(`e${index}`) ?? ERROR);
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

/** Resolves with a function that tells, from a request's annotations, which keys' expressions do not compile. */
async function install(plane, name, batch) {
  const path = `/apis/${API_VERSION}/validatingadmissionpolicies`;
  const { status, body } = await plane.request('POST', path, policyOf(name, batch));
  const keys = [...batch.keys()];
  const causes = status === 201 ? [] : body.details.causes;
  const keyOf = ({ field }) => keys[/\d+/.exec(field)[0]];
  const tooNew = causes.filter(({ message }) => TOO_NEW.test(message)).map(keyOf);
  const refused = causes.map(keyOf).filter((key) => !tooNew.includes(key));
  // A stored expression that does not compile is just an error. One that is never reached errs for no other reason.
  const probes = tooNew.map((key) => [`${key}-compiles`, `true ? 'yes' : ${batch.get(key)}`]);
  const remaining = [...batch].filter(([key]) => !refused.includes(key));
  if (status !== 201) await store(plane, policyOf(name, [...remaining, ...probes]));
  await create(plane, `/apis/${API_VERSION}/validatingadmissionpolicybindings`, bindingOf(name));
  return (annotations) => [...refused, ...tooNew.filter((key) => !annotations[`${name}/${key}-compiles`])];
}

async function annotationsOfRequest(plane, log) {
  const path = '/apis/example.com/v1/namespaces/default/samples?dryRun=All';
  const { headers } = await plane.request('POST', path, sample, { as: user });
  const line = await eventually(() => new RegExp(`^.*${headers['audit-id']}.*\n`, 'm').exec(readFileSync(log, 'utf8')));
  return JSON.parse(line[0]).annotations;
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
    const batches = batchesOf(texts);
    const refusals = [];
    for (const [index, batch] of batches.entries()) refusals.push(await install(plane, `batch-${index}`, batch));
    const whenAllRan = async () => {
      const annotations = await annotationsOfRequest(plane, log);
      return batches.every((_, index) => annotations[`batch-${index}/ran`]) && annotations;
    };
    const annotations = await eventually(whenAllRan, { interval: 500, timeout: 180_000, what: 'the policies' });
    const refused = new Set(refusals.flatMap((keysFrom) => keysFrom(annotations)));
    return outcomesOf(texts, annotations).map((outcome, index) => (refused.has(`e${index}`) ? REFUSED : outcome));
  } finally {
    await plane.stop();
    rmSync(folder, { recursive: true });
  }
}
