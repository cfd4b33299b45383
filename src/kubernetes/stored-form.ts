// What the API server changes in an object that policies look up.
import { isObject, setKey, stringAt, type JsonObject } from '../documents/json.js';
import { objectAt } from './fields.js';

/** A Namespace gets its name label, and a Secret's `stringData` goes into `data`. The input is not changed. */
export function storedForm(object: JsonObject): JsonObject {
  if (object.apiVersion !== 'v1') return object;
  if (object.kind === 'Namespace') return withNameLabel(object);
  return object.kind === 'Secret' ? withEncodedStrings(object) : object;
}

function withNameLabel(namespace: JsonObject): JsonObject {
  const name = stringAt(namespace, ['metadata', 'name']);
  if (!name) return namespace;
  const labels = { ...objectAt(namespace, ['metadata', 'labels']), 'kubernetes.io/metadata.name': name };
  return { ...namespace, metadata: { ...objectAt(namespace, ['metadata']), labels } };
}

function withEncodedStrings({ stringData, ...secret }: JsonObject): JsonObject {
  const data: JsonObject = {};
  for (const [key, value] of Object.entries(isObject(secret.data) ? secret.data : {})) {
    // The server decodes and encodes again, which drops the line breaks of wrapped base64.
    setKey(data, key, typeof value === 'string' ? value.replace(/[\r\n]/g, '') : (value ?? ''));
  }
  for (const [key, value] of Object.entries(isObject(stringData) ? stringData : {})) {
    setKey(data, key, Buffer.from(String(value ?? '')).toString('base64'));
  }
  return Object.keys(data).length > 0 ? { ...secret, data } : secret;
}
