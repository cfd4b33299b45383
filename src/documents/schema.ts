import type { Diagnostic } from './diagnostic.js';
import type { SourceDocument } from './document.js';
import { formatPath, getKey, isObject, setKey, valueAt, type Json, type Path } from './json.js';
import { MAX_DEPTH } from './limits.js';
import { schemaMistakes } from './schema/form.js';
import { EndlessSchemaError, resolveReference, SchemaWalk, type Mistake } from './schema/walk.js';

/** A JSON Schema, ours or a user's. Its form is checked before it is used. */
export type JsonSchema = object | boolean;

const ENDLESS = 'the schema refers to itself without end, or is too complex to check';
const wellFormed = new WeakSet<object>();

/**
 * One diagnostic for each mistake in the value at `path`, in the order of the text. To check something else in that
 * place, such as the value with its defaults filled in, pass it as `value`. Nothing there is no mistake.
 */
export function checkSchema(
  document: SourceDocument,
  path: Path,
  schema: JsonSchema,
  value: Json | undefined = valueAt(document.value, path),
): Diagnostic[] {
  const invalid = (mistakes: Mistake[]): Diagnostic[] =>
    mistakes.map((mistake) => ({
      ...diagnosticOf(document, mistake),
      message: `the schema for ${nameOf(path)} is invalid: ${sentenceOf(mistake, 'it')}`,
      position: document.locate(path),
    }));
  return guarded(document, path, () => {
    if (typeof schema !== 'boolean' && !wellFormed.has(schema)) {
      const malformed = schemaMistakes(schema as Json, false);
      if (malformed.length > 0) return invalid(malformed);
      wellFormed.add(schema);
    }
    if (value === undefined) return [];
    try {
      return report(document, new SchemaWalk(schema).check(value, schema, path));
    } catch (error) {
      // Patterns are compiled only when they are used.
      const malformed = schemaMistakes(schema as Json, true).filter(({ unknownField }) => !unknownField);
      if (malformed.length === 0) throw error;
      return invalid(malformed);
    }
  });
}

/** The mistakes in a schema that a user wrote at `path`, each at its own place. */
export function checkSchemaDefinition(document: SourceDocument, path: Path): Diagnostic[] {
  const schema = valueAt(document.value, path);
  if (schema === undefined) return [];
  return guarded(document, path, () => {
    const mistakes = schemaMistakes(schema, true).map((mistake) => ({ ...mistake, path: [...path, ...mistake.path] }));
    return report(document, mistakes);
  });
}

/** A copy of `value` in which absent fields have their schema's `default`. It accepts a malformed schema. */
export function withDefaults(value: Json | undefined, schema: JsonSchema): Json {
  let defaultsLeft = MAX_DEFAULTS;
  const fill = (given: Json | undefined, own: unknown, depth: number): Json | undefined => {
    const parts = partsOf(own, schema);
    let result = given;
    if (result === undefined && defaultsLeft-- > 0) result = parts.find((part) => 'default' in part)?.default;
    if (depth > MAX_DEPTH) return result;
    for (const { items, properties, additionalProperties } of parts) {
      if (Array.isArray(result)) result = result.map((item) => fill(item, items, depth + 1) ?? null);
      if (!isObject(result)) continue;
      const [map, fields] = [{ ...result }, isObject(properties) ? properties : {}];
      for (const key of new Set([...Object.keys(map), ...Object.keys(fields)])) {
        const filled = fill(getKey(map, key), getKey(fields, key) ?? additionalProperties, depth + 1);
        if (filled !== undefined) setKey(map, key, filled);
      }
      result = map;
    }
    return result;
  };
  return fill(value, schema, 0) ?? null;
}

/** A default inside a schema that refers to itself would otherwise be filled in for ever. */
const MAX_DEFAULTS = 100_000;

/** A schema and all that apply with it unconditionally. */
function partsOf(schema: unknown, root: JsonSchema): Record<string, Json>[] {
  const parts = new Set(isObject(schema) ? [schema] : []);
  for (const { $ref, allOf } of parts) {
    const referenced = typeof $ref === 'string' ? resolveReference(root, $ref) : undefined;
    for (const part of [referenced, ...(Array.isArray(allOf) ? allOf : [])]) if (isObject(part)) parts.add(part);
  }
  return [...parts];
}

function guarded(document: SourceDocument, path: Path, check: () => Diagnostic[]): Diagnostic[] {
  try {
    return check();
  } catch (error) {
    if (!(error instanceof EndlessSchemaError)) throw error;
    return [{ severity: 'error', message: ENDLESS, position: document.locate(path) }];
  }
}

function report(document: SourceDocument, mistakes: Mistake[]): Diagnostic[] {
  // A misspelt field is one mistake, though it also leaves the right one missing.
  const suggestions = new Map<string, string>();
  for (const { unknownField, help, path } of mistakes) {
    const map = formatPath(path.slice(0, -1));
    if (unknownField && help?.startsWith('did you mean')) suggestions.set(map, `${suggestions.get(map) ?? ''} ${help}`);
  }
  const diagnostics = new Map<string, Diagnostic>();
  for (const mistake of mistakes) {
    const place = formatPath(mistake.path);
    const wanted = mistake.missing === undefined ? [] : (mistake.predicate.match(/`[^`]*`/g) ?? []);
    if (wanted.some((field) => suggestions.get(place)?.includes(field))) continue;
    const identity = wanted.length > 0 ? `${place} ${mistake.predicate}` : place;
    if (!diagnostics.has(identity)) diagnostics.set(identity, diagnosticOf(document, mistake));
  }
  return [...diagnostics.values()].sort(
    ({ position: a }, { position: b }) => (a && b && (a.line - b.line || a.column - b.column)) ?? 0,
  );
}

function diagnosticOf(document: SourceDocument, mistake: Mistake): Diagnostic {
  const { path, unknownField, help } = mistake;
  // A map or a list starts on the line after its name, which is the better place to point.
  const key = unknownField === true || typeof valueAt(document.value, path) === 'object';
  const message = sentenceOf(mistake, 'the document');
  return { severity: 'error', message, position: document.locate(path, { key }), ...(help && { help }) };
}

function sentenceOf({ path, unknownField, predicate }: Mistake, whole: string): string {
  if (!unknownField) return `${nameOf(path, whole)} ${predicate}`;
  return `unknown field \`${path.at(-1)}\`${path.length > 1 ? ` in ${nameOf(path.slice(0, -1))}` : ''}`;
}

function nameOf(path: Path, whole = 'the document'): string {
  return path.length === 0 ? whole : `\`${formatPath(path).replace(/^\$\.?/, '')}\``;
}
