// What the API server changes in an object that policies look up.
import { isObject, stringAt, type Json, type JsonObject } from '../documents/json.js';
import { objectAt } from './fields.js';

/** A Namespace gets its name label, a Secret's `stringData` goes into `data`, and content loses its nulls. */
export function storedForm(object: JsonObject): JsonObject {
  if (object.apiVersion !== 'v1') return object;
  if (object.kind === 'Namespace') return withNameLabel(object);
  if (object.kind === 'ConfigMap') return withPlainContent(object);
  return object.kind === 'Secret' ? withEncodedStrings(object) : object;
}

function withNameLabel(namespace: JsonObject): JsonObject {
  const name = stringAt(namespace, ['metadata', 'name']);
  if (!name) return namespace;
  const labels = { ...objectAt(namespace, ['metadata', 'labels']), 'kubernetes.io/metadata.name': name };
  return { ...namespace, metadata: { ...objectAt(namespace, ['metadata']), labels } };
}

function withEncodedStrings({ data, stringData, ...secret }: JsonObject): JsonObject {
  const encoded = mapValues(stringData, (value) => Buffer.from(String(value)).toString('base64'));
  return { ...secret, ...unlessEmpty('data', { ...mapValues(data, unwrapped), ...encoded }) };
}

function withPlainContent({ data, binaryData, ...configMap }: JsonObject): JsonObject {
  const text = mapValues(data, (value) => value);
  return { ...configMap, ...unlessEmpty('data', text), ...unlessEmpty('binaryData', mapValues(binaryData, unwrapped)) };
}

/** The server decodes and encodes again, which drops the line breaks of wrapped base64. */
function unwrapped(value: Json): Json {
  return typeof value === 'string' ? value.replace(/[\r\n]/g, '') : value;
}

/** A key without a value is stored as empty text. */
function mapValues(content: Json | undefined, change: (value: Json) => Json): JsonObject {
  const entries = Object.entries(isObject(content) ? content : {});
  return Object.fromEntries(entries.map(([key, value]) => [key, change(value ?? '')]));
}

function unlessEmpty(field: string, content: JsonObject): JsonObject {
  return Object.keys(content).length > 0 ? { [field]: content } : {};
}
