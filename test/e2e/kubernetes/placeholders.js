import { parseJson, stringifyJson } from '#src/documents/json.js';

/** An object with the same text for all that the server makes up: uids, times, hashes and the ends of names. */
export function withPlaceholders(object) {
  const text = stringifyJson({ ...object, metadata: { ...object.metadata, managedFields: undefined } })
    .replace(/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g, 'UID')
    .replace(/\d{4}-\d\d-\d\dT[\d:]{8}Z/g, 'TIME')
    .replace(/(?<=-|-hash":")([bcdfghj-np-tv-xz\d]{5,10})(?=[-"])/g, 'RANDOM');
  return parseJson(text);
}
