// Builds the two documents that Rego reads, `input` and `data`, as a rule's settings describe them.
import { getKey, isObject, setKey, stringAt, valueAt, type Json, type JsonObject } from '../../documents/json.js';
import type { Collection, InputPart, RegoSettings } from '../../formats/rego/settings.js';
import type { Question } from '../facts.js';

type Ask = (question: Question) => Promise<Json>;

const NO_DATA: JsonObject = {};

const namespaceOf = (review: Json): string =>
  stringAt(review, ['request', 'namespace']) ||
  (stringAt(review, ['request', 'object', 'metadata', 'namespace']) ?? '');

/** `root` with `value` at the path, unless something is there already. What lies on the way is copied, not changed. */
function filled(root: Json | undefined, [key, ...rest]: string[], value: Json): Json {
  if (key === undefined) return root ?? value;
  const copy = isObject(root) ? { ...root } : {};
  setKey(copy, key, filled(getKey(copy, key), rest, value));
  return copy;
}

const merged = (root: Json, value: Json): Json => (isObject(root) && isObject(value) ? { ...value, ...root } : root);

/** The Namespace that the request is in. */
async function askNamespace(review: Json, ask: Ask): Promise<Json> {
  const name = namespaceOf(review);
  const isNamespace = stringAt(review, ['request', 'kind', 'kind']) === 'Namespace';
  return name && !isNamespace
    ? ask({ type: 'object', apiVersion: 'v1', kind: 'Namespace', namespace: '', name })
    : null;
}

async function valueOf(part: InputPart, review: Json, ask: Ask): Promise<Json> {
  if ('value' in part) return part.value;
  return 'from' in part ? (valueAt(review, part.from) ?? null) : askNamespace(review, ask);
}

export async function inputOf(settings: RegoSettings, review: Json, ask: Ask): Promise<Json> {
  let input: Json = null;
  for (const part of settings.input) {
    const value = await valueOf(part, review, ask);
    input = part.merges ? merged(input, value) : filled(input, part.to, value);
  }
  // Every rule that reads an absent input is undefined, which would look like consent.
  if (!isObject(input)) throw new Error('the request has no object for the Rego to judge');
  return input;
}

function file(data: JsonObject, collection: Collection, item: JsonObject): void {
  // The items of a list from an API server do not say what they are.
  const object = { apiVersion: collection.apiVersion, kind: collection.kind, ...item };
  const own = new Map([
    ['$apiVersion', object.apiVersion],
    ['$kind', object.kind],
    ['$namespace', stringAt(object, ['metadata', 'namespace']) ?? ''],
    ['$name', stringAt(object, ['metadata', 'name']) ?? ''],
  ]);
  const layout = own.get('$namespace') ? collection.namespaced : collection.clusterScoped;
  const path = layout.map((step) => own.get(step) ?? step);
  let parent = data;
  for (const key of path.slice(0, -1)) {
    if (!isObject(getKey(parent, key))) setKey(parent, key, {});
    parent = getKey(parent, key) as JsonObject;
  }
  setKey(parent, path.at(-1) as string, object);
}

async function listOf({ apiVersion, kind, ownNamespace }: Collection, review: Json, ask: Ask): Promise<JsonObject[]> {
  const namespace = namespaceOf(review);
  const listed = (await ask({
    type: 'list',
    apiVersion,
    kind,
    namespace: ownNamespace ? namespace : '',
  })) as JsonObject[];
  if (apiVersion !== 'v1' || kind !== 'Namespace') return listed;
  // A rule that cannot find the request's own namespace never fires, and a list may lack one that exists.
  if (listed.some((item) => stringAt(item, ['metadata', 'name']) === namespace)) return listed;
  const own = await askNamespace(review, ask);
  return isObject(own) ? [...listed, own] : listed;
}

export async function dataOf({ data = NO_DATA, collections }: RegoSettings, review: Json, ask: Ask): Promise<Json> {
  if (!collections?.length) return data;
  const lists = await Promise.all(collections.map((collection) => listOf(collection, review, ask)));
  const whole = structuredClone(data);
  for (const [index, collection] of collections.entries()) {
    for (const object of lists[index] ?? []) file(whole, collection, object);
  }
  return whole;
}
