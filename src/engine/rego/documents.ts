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

async function valueOf(part: InputPart, review: Json, ask: Ask): Promise<Json> {
  if ('value' in part) return part.value;
  if ('from' in part) return valueAt(review, part.from) ?? null;
  const name = namespaceOf(review);
  const isNamespace = stringAt(review, ['request', 'kind', 'kind']) === 'Namespace';
  return name && !isNamespace
    ? ask({ type: 'object', apiVersion: 'v1', kind: 'Namespace', namespace: '', name })
    : null;
}

export async function inputOf(settings: RegoSettings, review: Json, ask: Ask): Promise<Json> {
  let input: Json = null;
  for (const part of settings.input) input = filled(input, part.to, await valueOf(part, review, ask));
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

export async function dataOf({ data = NO_DATA, collections }: RegoSettings, review: Json, ask: Ask): Promise<Json> {
  if (!collections?.length) return data;
  const list = ({ apiVersion, kind, ownNamespace }: Collection): Promise<Json> =>
    ask({ type: 'list', apiVersion, kind, namespace: ownNamespace ? namespaceOf(review) : '' });
  const lists = (await Promise.all(collections.map(list))) as JsonObject[][];
  const whole = structuredClone(data);
  for (const [index, collection] of collections.entries()) {
    for (const object of lists[index] ?? []) file(whole, collection, object);
  }
  return whole;
}
