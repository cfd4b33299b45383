// The same admission policies and requests, given to a real API server by dry run and to Tollgate.
import test from 'ava';
import { apiVersionOf, customTypesOf, resourceOf } from '#src/kubernetes/resources.js';
import { admissionRequest } from '#src/kubernetes/requests.js';
import { CLUSTER, configMap, create, ERROR, jsonPatch, mutating, validating } from '../support/admission/builders.js';
import loading from '../support/admission/loading.js';
import { scenarios, tollgateWith, USER, valuesOf } from '../support/admission/scenarios.js';
import { eventually, startControlPlane } from './support/control-plane.js';

const customTypes = customTypesOf(CLUSTER);
const METHODS = { CREATE: 'POST', UPDATE: 'PUT', DELETE: 'DELETE' };
const NOT_READY = /There can be a delay|not yet synced|not known|failed to find resource/;
let plane;

function collectionOf({ apiVersion, kind, metadata }) {
  const type = resourceOf(apiVersion, kind, customTypes);
  return pathOf(type, type.namespaced ? metadata.namespace : undefined);
}

function pathOf(type, namespace) {
  const scope = namespace && type.resource !== 'namespaces' ? `/namespaces/${namespace}` : '';
  return `${type.group ? '/apis' : '/api'}/${apiVersionOf(type)}${scope}/${type.resource}`;
}

async function store(object) {
  await eventually(
    async () => {
      const { status, body } = await plane.request('POST', collectionOf(object), object);
      if (status !== 201) throw new Error(body.message);
      return true;
    },
    { what: `${object.kind} ${object.metadata.name}`, timeout: 20_000 },
  );
}

/** Gives the answer in the form of a scenario's verdict. */
async function send(input, as) {
  const { operation, resource, subResource, namespace, name } = admissionRequest({ ...input, user: USER, customTypes });
  const path = [pathOf(resource, namespace), operation !== 'CREATE' && name, subResource].filter(Boolean).join('/');
  const { status, body, warnings } = await plane.request(METHODS[operation], `${path}?dryRun=All`, input.object, {
    as,
    groups: USER.groups,
  });
  const textOf = (message) => {
    const text = /(?:with binding '[^']*'(?: denied request)?): (.*)/s.exec(message)?.[1] ?? message;
    return /resulted in error|failed to configure|^policy |^Internal error/.test(message) ? ERROR : text;
  };
  const denial = status >= 300 && textOf(body.message);
  const verdict = {
    ...(denial && { denial }),
    ...(denial && denial !== ERROR && body.reason !== 'Invalid' && { reason: body.reason }),
    ...(warnings.length > 0 && { warnings: warnings.map(textOf).sort() }),
  };
  return { verdict, object: body };
}

/**
 * All scenarios are installed at once, since the server takes a second to see a change. Each is confined to a user of
 * its own. Parameters are looked up before the user is, so a scenario that has them is confined by a label as well.
 */
function confined(documents, name) {
  const hasParams = documents.some(({ spec }) => spec.paramKind);
  const own = { name: 'own', expression: `request.userInfo.username == '${name}'` };
  const objectSelector = { matchLabels: { scenario: name } };
  const confine = ({ kind, spec }) => {
    if (kind.endsWith('Binding')) return hasParams ? { ...spec, matchResources: { objectSelector } } : spec;
    return { ...spec, matchConditions: [own, ...(spec.matchConditions ?? [])] };
  };
  return {
    documents: documents.map((document) => ({ ...document, spec: confine(document) })),
    labelled: ({ object, ...request }) => ({
      ...request,
      object: hasParams ? { ...object, metadata: { ...object.metadata, labels: objectSelector.matchLabels } } : object,
    }),
  };
}

function withoutServerFields({ metadata, ...object }) {
  const { name, namespace, labels, annotations } = metadata;
  return { ...object, status: undefined, metadata: { name, namespace, labels, annotations } };
}

test.before(async () => {
  plane = await startControlPlane();
  for (const object of CLUSTER) await store(object);
  for (const [index, { documentsNamed }] of scenarios.entries()) {
    for (const document of confined(documentsNamed(`s${index}`), `s${index}`).documents) await store(document);
  }
  // The server sees policies in the order in which they were stored, so the last of each kind stand for all.
  const canaries = {
    'last-validating': validating({}),
    'last-mutating': mutating({ mutations: [jsonPatch("[JSONPatch{op: 'remove', path: '/a'}]")] }),
  };
  for (const [name, policy] of Object.entries(canaries)) {
    for (const document of confined(policy(name), name).documents) await store(document);
  }
  for (const name of Object.keys(canaries))
    await eventually(async () => (await send(create(configMap()), name)).verdict.denial);
});

test.after.always(() => plane?.stop());

for (const [number, { title, documentsNamed, cases }] of scenarios.entries()) {
  test(title, async (t) => {
    const name = `s${number}`;
    const { labelled } = confined(documentsNamed(name), name);
    const judge = await tollgateWith([
      ...documentsNamed(name),
      ...CLUSTER.filter(({ kind }) => kind === 'CustomResourceDefinition'),
    ]);
    for (const [index, { request, verdict, values }] of cases.entries()) {
      // The schemas and parameters of custom resources reach the admission plugins some seconds late.
      const theirs = await eventually(
        async () => {
          const answer = await send(labelled(request), name);
          if (NOT_READY.test(answer.object.message)) throw new Error(answer.object.message);
          return answer;
        },
        { timeout: 40_000 },
      );
      const ours = await judge(labelled(request));
      t.deepEqual(theirs.verdict, verdict, `the server, on request ${index}: ${theirs.object.message}`);
      t.deepEqual(ours.verdict, theirs.verdict, `Tollgate, on request ${index}`);
      if (!values) continue;
      t.deepEqual(valuesOf(theirs.object, values), values, `the server, on request ${index}`);
      t.deepEqual(
        withoutServerFields(ours.object),
        withoutServerFields(theirs.object),
        `Tollgate, on request ${index}`,
      );
    }
  });
}

for (const [title, policy, refusal] of loading) {
  test(`the server ${refusal ? 'refuses' : 'accepts'} ${title}`, async (t) => {
    const answers = await Promise.all(
      policy('policy').map((document) =>
        plane.request('POST', `${collectionOf(document)}?dryRun=All&fieldValidation=Strict`, document),
      ),
    );
    const refused = answers.find(({ status }) => status !== 201);
    t.is(Boolean(refused), Boolean(refusal), refused?.body.message);
    t.true(answers.every(({ status }) => [201, 400, 422].includes(status)));
  });
}
