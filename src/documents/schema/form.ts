// Whether a schema is itself well formed.
import { didYouMean } from '../diagnostic.js';
import { isObject, type Json, type Path } from '../json.js';
import { matchesPattern, TYPES, type Schema } from './keywords.js';
import { resolveReference, SchemaWalk, type Mistake } from './walk.js';

const text = { type: 'string' };
const flag = { type: 'boolean' };
const number = { type: 'number' };
const count = { type: 'integer', minimum: 0 };
const names = { type: 'array', items: text };

/** How each keyword is written: as a schema for its value, or as the place of further schemas. */
const KEYWORDS = new Map<string, Schema | 'schema' | 'list' | 'map'>(
  (
    [
      ['schema', 'items contains additionalProperties propertyNames not if then else'],
      ['list', 'allOf anyOf oneOf prefixItems'],
      ['map', 'properties patternProperties dependentSchemas $defs definitions'],
      [text, '$ref $schema $id $comment title description pattern format'],
      [flag, 'nullable uniqueItems deprecated readOnly writeOnly'],
      [number, 'minimum maximum'],
      [count, 'minLength maxLength minItems maxItems minProperties maxProperties'],
      [names, 'required'],
      [true, 'const default example examples externalDocs'],
      [{ type: ['number', 'boolean'] }, 'exclusiveMinimum exclusiveMaximum'],
      [{ type: 'number', exclusiveMinimum: 0 }, 'multipleOf'],
      [{ type: 'array', minItems: 1 }, 'enum'],
      [{ type: 'object', additionalProperties: names }, 'dependentRequired'],
      [{ if: { type: 'array' }, then: { minItems: 1, items: { enum: TYPES } }, else: { enum: TYPES } }, 'type'],
    ] as const
  ).flatMap(([form, keywords]) => keywords.split(' ').map((keyword) => [keyword, form] as const)),
);

const CONTAINERS = {
  schema: { type: ['object', 'boolean'] },
  list: { type: 'array', minItems: 1 },
  map: { type: 'object' },
};

/**
 * What is wrong with a schema, by path within it. With `thorough`, that includes what would not stop a check: unknown
 * keywords, defaults that break their own schema, and patterns that nothing has used yet.
 */
export function schemaMistakes(root: Json, thorough: boolean): Mistake[] {
  const forms = new SchemaWalk(true);
  const seen = new Set<unknown>();
  const mistakes: Mistake[] = [];
  const defaults: [Json, Schema, Path][] = [];
  const referenced: [Json, Path][] = [[root, []]];
  const conforms = (value: Json, form: Schema, path: Path): boolean => {
    const found = forms.check(value, form, path);
    for (const mistake of found) mistakes.push(mistake);
    return found.length === 0;
  };

  const checkPattern = (pattern: string, path: Path): void => {
    try {
      if (thorough) matchesPattern(pattern, '');
    } catch (error) {
      mistakes.push({ path, predicate: `is not a valid RE2 pattern: ${(error as Error).message}` });
    }
  };

  const visit = (schema: Json, path: Path): void => {
    if (!conforms(schema, CONTAINERS.schema, path) || !isObject(schema) || seen.has(schema)) return;
    seen.add(schema);
    for (const [keyword, value] of Object.entries(schema)) {
      const [form, at] = [KEYWORDS.get(keyword), [...path, keyword]];
      if (form === undefined || value === undefined) {
        const help = thorough ? didYouMean(keyword, KEYWORDS.keys()) : undefined;
        if (thorough && !keyword.startsWith('x-')) mistakes.push({ path: at, unknownField: true, predicate: '', help });
      } else if (form === 'schema') visit(value, at);
      else if (form === 'list' || form === 'map') {
        if (!conforms(value, CONTAINERS[form], at)) continue;
        for (const [key, inner] of Object.entries(value as Json[])) {
          if (keyword === 'patternProperties') checkPattern(key, [...at, key]);
          visit(inner, [...at, form === 'list' ? Number(key) : key]);
        }
      } else if (!conforms(value, form, at)) continue;
      else if (keyword === 'pattern') checkPattern(value as string, at);
      else if (keyword === 'default' && thorough) defaults.push([value, schema, at]);
      else if (keyword === '$ref') {
        const target = resolveReference(root, value as string);
        if (target !== undefined) referenced.push([target as Json, at]);
        else mistakes.push({ path: at, predicate: 'must name a part of this schema, such as `#/$defs/name`' });
      }
    }
  };

  for (const [schema, path] of referenced) visit(schema, path);
  if (mistakes.length > 0) return mistakes;
  const walk = new SchemaWalk(root as Schema);
  // A default such as `{}` is completed by the defaults inside it.
  return defaults.flatMap((entry) => walk.check(...entry)).filter(({ missing }) => missing === undefined);
}
