// Reading objects that nobody has validated: a field of the wrong type reads as empty.
import { isObject, valueAt, type Json, type JsonObject, type Path } from '../documents/json.js';

export function objectAt(root: Json | undefined, path: Path): JsonObject | undefined {
  const value = valueAt(root, path);
  return isObject(value) ? value : undefined;
}

export function listAt(root: Json | undefined, path: Path): Json[] {
  const value = valueAt(root, path);
  return Array.isArray(value) ? value : [];
}

export function objectsAt(root: Json | undefined, path: Path): JsonObject[] {
  return listAt(root, path).filter(isObject);
}
