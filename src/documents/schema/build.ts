// Short ways to write a JSON Schema.
import type { JsonObject } from '../json.js';

/** An object with these fields and no others. */
export function fields(properties: JsonObject, required: string[] = []): JsonObject {
  return { type: 'object', properties, required, additionalProperties: false };
}

export function listOf(items: JsonObject, limits: JsonObject = {}): JsonObject {
  return { type: 'array', items, ...limits };
}
