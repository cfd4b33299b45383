// The files of `kyverno test`.
import { InputError, throwIfErrors } from '../../../documents/diagnostic.js';
import type { SourceDocument } from '../../../documents/document.js';
import { isObject, valueAt, type Json, type JsonObject, type Path } from '../../../documents/json.js';
import { checkSchema } from '../../../documents/schema.js';
import { fields, listOf } from '../../../documents/schema/build.js';
import type { Operation } from '../../../kubernetes/admission.js';
import { isEmpty } from '../../../kubernetes/decode.js';
import { listAt, objectAt } from '../../../kubernetes/fields.js';

export type Status = 'pass' | 'fail' | 'skip' | 'error' | 'warn';

export interface ExpectedResult {
  policy: string;
  result: Status;
  kind?: string;
  /** Each is `NAME` or `NAMESPACE/NAME`. */
  resources?: string[];
  resourceSpecs?: { kind?: string; namespace?: string; name?: string }[];
  operation?: Operation;
  patchedResources?: string;
  failOnMissingResources?: boolean;
  isMutatingPolicy?: boolean;
  isMutatingAdmissionPolicy?: boolean;
}

export interface Values {
  globalValues?: { 'request.operation'?: Operation };
  namespaces?: JsonObject[];
  namespaceSelector?: { name: string; labels?: JsonObject }[];
  subresources?: { subresource: ApiResource; parentResource: ApiResource }[];
}

interface ApiResource {
  name: string;
  kind?: string;
  group?: string;
}

export interface KyvernoTest {
  results: ExpectedResult[];
  values?: Values;
  variables?: string;
  userinfo?: string;
  context?: string;
}

const TEXT = { type: 'string' };
const TEXTS = listOf(TEXT);
const FLAG = { type: 'boolean' };
const MAP = { type: 'object' };
const HEADER = { apiVersion: TEXT, kind: TEXT, metadata: MAP };
const all = (names: string, schema: JsonObject): JsonObject =>
  Object.fromEntries(names.split(' ').map((name) => [name, schema]));

/** The fields that serve only what Tollgate does not run, by what that is. */
const REFUSED: Readonly<Record<string, string>> = {
  'JSON evaluation': 'jsonPayload jsonPayloads httpPayloads envoyPayloads',
  'the mutation of existing resources': 'targetResources',
  'network calls': 'apiCallResponses',
  'the global context': 'globalContextEntries',
  generation: 'generatedResource generatedResources cloneSourceResource isGeneratingPolicy',
  deletion: 'isDeletingPolicy',
  'image verification': 'isImageValidatingPolicy',
};
const REFUSED_FIELDS = all(Object.values(REFUSED).join(' '), {});

const API_RESOURCE = { ...MAP, properties: all('name kind group', TEXT), required: ['name'] };
const VALUES_FIELDS = {
  globalValues: { ...MAP, properties: { 'request.operation': { enum: ['CREATE', 'UPDATE', 'DELETE', 'CONNECT'] } } },
  // Kyverno reads these only for a ClusterPolicy.
  policies: listOf(MAP),
  namespaces: listOf(MAP),
  namespaceSelector: listOf(fields({ name: TEXT, labels: { ...MAP, additionalProperties: TEXT } }, ['name'])),
  subresources: listOf(fields(all('subresource parentResource', API_RESOURCE), ['subresource', 'parentResource'])),
};

const RESULT = fields(
  {
    ...all('policy rule kind patchedResources', TEXT),
    ...all('isValidatingPolicy isMutatingPolicy isValidatingAdmissionPolicy isMutatingAdmissionPolicy', FLAG),
    result: { enum: ['pass', 'fail', 'skip', 'error', 'warn'] },
    operation: { enum: ['CREATE', 'UPDATE', 'DELETE'] },
    resources: TEXTS,
    resourceSpecs: listOf(fields(all('group version kind namespace subresource name', TEXT), ['name'])),
    failOnMissingResources: FLAG,
    ...REFUSED_FIELDS,
  },
  ['policy', 'result'],
);

const TEST = fields(
  {
    ...HEADER,
    ...all('name variables userinfo context', TEXT),
    ...all('policies resources exceptions paramResources clusterResources', TEXTS),
    results: listOf(RESULT),
    values: fields(VALUES_FIELDS),
    ...REFUSED_FIELDS,
  },
  ['policies', 'results'],
);

export const VALUES = fields({ ...HEADER, ...VALUES_FIELDS });
export const CONTEXT = fields({ ...HEADER, spec: fields({ resources: listOf(MAP), images: listOf(MAP) }) }, ['spec']);
export const CLUSTER_RESOURCE = fields({ ...HEADER, spec: fields({ resources: listOf(MAP), crds: TEXTS }) }, ['spec']);
export const USER_INFO = fields({
  ...HEADER,
  ...all('roles clusterRoles', TEXTS),
  userInfo: fields({ username: TEXT, uid: TEXT, groups: TEXTS, extra: { ...MAP, additionalProperties: TEXTS } }),
  synchronize: FLAG,
});

/** Go's decoder ignores the case of a field's name, and takes a null for no field. */
function asDecoded(value: Json, schema: Json | undefined): Json {
  if (Array.isArray(value)) return value.map((item) => asDecoded(item, valueAt(schema, ['items'])));
  const properties = objectAt(schema, ['properties']);
  if (!isObject(value) || !properties) return value;
  const names = new Map(Object.keys(properties).map((name) => [name.toLowerCase(), name]));
  const entries = Object.entries(value).flatMap(([key, item]) => {
    const name = names.get(key.toLowerCase()) ?? key;
    return item === null ? [] : [[name, asDecoded(item, valueAt(properties, [name]))]];
  });
  return Object.fromEntries(entries) as JsonObject;
}

/** Throws for a document that does not fit the schema. */
export function decoded(document: SourceDocument, schema: JsonObject): JsonObject {
  const value = asDecoded(document.value, schema) as JsonObject;
  throwIfErrors(checkSchema(document, [], schema, value));
  return value;
}

/** Also throws for a test that needs what Tollgate does not run. */
export function decodedTest(suite: SourceDocument): KyvernoTest {
  const test = decoded(suite, TEST);
  const owners: Path[] = [[], ...listAt(test, ['results']).map((_, index) => ['results', index])];
  for (const [feature, names] of Object.entries(REFUSED)) {
    for (const path of owners.flatMap((owner) => names.split(' ').map((name) => [...owner, name]))) {
      const value = valueAt(test, path);
      if (!value || (typeof value === 'object' && isEmpty(value))) continue;
      const message = `\`${path.at(-1)}\` is not supported: it is for ${feature}, which Tollgate does not run`;
      throw new InputError([{ severity: 'error', message, position: suite.locate(path, { key: true }) }]);
    }
  }
  return test as unknown as KyvernoTest;
}
