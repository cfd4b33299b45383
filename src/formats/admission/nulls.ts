import type { SourceDocument } from '../../documents/document.js';
import { isObject, type Json, type JsonObject } from '../../documents/json.js';

/** The API server reads a null field, such as a key that a template left without a value, as an absent one. */
export function withoutNulls(document: SourceDocument): SourceDocument {
  return {
    file: document.file,
    value: prune(document.value, false),
    locate: (path, options) => document.locate(path, options),
    child: (path) => withoutNulls(document.child(path)),
  };
}

function prune(object: JsonObject, isLabels: boolean): JsonObject {
  // A label without a value is the empty string.
  const entries = Object.entries(object).filter(([, value]) => isLabels || value !== null);
  return Object.fromEntries(entries.map(([key, value]) => [key, pruneValue(value, key === 'matchLabels')]));
}

function pruneValue(value: Json, isLabels: boolean): Json {
  if (Array.isArray(value)) return value.map((item) => pruneValue(item, false));
  return isObject(value) ? prune(value, isLabels) : (value ?? '');
}
