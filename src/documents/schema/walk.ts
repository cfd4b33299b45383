import { didYouMean, nearest } from '../diagnostic.js';
import { getKey, isObject, jsonEquals, stringifyJson, type Json, type JsonObject, type Path } from '../json.js';
import { either } from '../phrases.js';
import { checkBounds, checkKind, matchesPattern, wrongType, wrongValue } from './keywords.js';
import type { Complaint, Schema, SchemaObject } from './keywords.js';

export interface Mistake extends Complaint {
  path: Path;
  /** The key at `path` is wrong, not its value. */
  unknownField?: boolean;
  /** The field that the map at `path` lacks. */
  missing?: string;
}

/** References can make a small schema endless, or exponential. */
const MAX_STEPS = 2_000_000;
const MAX_NESTING = 700;

export class EndlessSchemaError extends Error {}

/** The part of `root` that a `$ref` such as `#/$defs/name` names. */
export function resolveReference(root: unknown, reference: string): Schema | undefined {
  if (reference !== '#' && !reference.startsWith('#/')) return undefined;
  let target = root;
  for (const step of reference.split('/').slice(1)) {
    const key = step.replaceAll('~1', '/').replaceAll('~0', '~');
    target = typeof target === 'object' && target !== null ? getKey(target as JsonObject, key) : undefined;
  }
  return typeof target === 'boolean' || isObject(target) ? (target as Schema) : undefined;
}

/**
 * Walks a value and its schema together. A validator's flat list of errors cannot tell which branch of an `anyOf` the
 * writer meant, or that a missing field and an unknown one are the same slip.
 */
export class SchemaWalk {
  #steps = 0;
  #nesting = 0;

  constructor(private readonly root: Schema) {}

  check(value: Json, schema: Schema, path: Path): Mistake[] {
    if (typeof schema === 'boolean') return schema ? [] : [{ path, predicate: 'is not allowed here' }];
    if (value === null && schema.nullable) return [];
    if (++this.#steps > MAX_STEPS || this.#nesting > MAX_NESTING) throw new EndlessSchemaError();
    const complaint = checkKind(value, schema);
    if (complaint) return [{ path, ...complaint }];
    this.#nesting++;
    let mistakes: Mistake[] = [];
    if (Array.isArray(value)) mistakes = this.#items(value, schema, path);
    else if (isObject(value)) mistakes = this.#fields(value, schema, path);
    const predicate = checkBounds(value, schema);
    if (predicate) mistakes.push({ path, predicate });
    const combined = this.#combinations(value, schema, path);
    this.#nesting--;
    return combined.length > 0 ? mistakes.concat(combined) : mistakes;
  }

  #passes(value: Json, schema: Schema): boolean {
    return this.check(value, schema, []).length === 0;
  }

  #items(list: Json[], { items = true, prefixItems, contains, uniqueItems }: SchemaObject, path: Path): Mistake[] {
    const mistakes = list.flatMap((item, index) => this.check(item, prefixItems?.[index] ?? items, [...path, index]));
    if (contains !== undefined && !list.some((item) => this.#passes(item, contains))) {
      mistakes.push({ path, predicate: 'lacks an item that the schema requires' });
    }
    const seen = new Set<string>();
    for (const [index, item] of uniqueItems ? list.entries() : []) {
      const text = stringifyJson(sortedForm(item));
      if (seen.has(text)) mistakes.push({ path: [...path, index], predicate: 'repeats an earlier item' });
      seen.add(text);
    }
    return mistakes;
  }

  #fields(map: JsonObject, schema: SchemaObject, path: Path): Mistake[] {
    const { properties = {}, patternProperties, additionalProperties = true, propertyNames } = schema;
    const found: Mistake[][] = [];
    const required = [...(schema.required ?? [])];
    for (const [key, value] of Object.entries(map)) {
      const at = [...path, key];
      const schemas = Object.hasOwn(properties, key) ? [properties[key] as Schema] : [];
      for (const [pattern, matched] of Object.entries(patternProperties ?? {})) {
        if (matchesPattern(pattern, key)) schemas.push(matched);
      }
      if (schemas.length === 0 && additionalProperties === false) found.push([unknownField(map, properties, at)]);
      else
        for (const each of schemas.length > 0 ? schemas : [additionalProperties])
          found.push(this.check(value, each, at));
      const [badName] = propertyNames === undefined ? [] : this.check(key, propertyNames, at);
      if (badName) found.push([{ ...badName, predicate: `is not a valid key: it ${badName.predicate}` }]);
      if (schema.dependentRequired && Object.hasOwn(schema.dependentRequired, key)) {
        required.push(...(schema.dependentRequired[key] ?? []));
      }
    }
    for (const missing of required) {
      if (!Object.hasOwn(map, missing)) found.push([{ path, missing, predicate: `needs the field \`${missing}\`` }]);
    }
    return found.flat();
  }

  #combinations(value: Json, schema: SchemaObject, path: Path): Mistake[] {
    const schemas = [...(schema.allOf ?? [])];
    if (schema.$ref !== undefined) schemas.push(resolveReference(this.root, schema.$ref) ?? false);
    if (schema.if !== undefined) schemas.push((this.#passes(value, schema.if) ? schema.then : schema.else) ?? true);
    for (const [key, dependent] of Object.entries(schema.dependentSchemas ?? {})) {
      if (isObject(value) && Object.hasOwn(value, key)) schemas.push(dependent);
    }
    const found = schemas.map((each) => this.check(value, each, path));
    if (schema.anyOf) found.push(this.#alternatives(value, schema.anyOf, path, false));
    if (schema.oneOf) found.push(this.#alternatives(value, schema.oneOf, path, true));
    if (schema.not !== undefined && this.#passes(value, schema.not)) {
      const fields = requiredBy(schema.not);
      found.push([
        { path, predicate: fields.length ? `must not have ${fields.join(' with ')}` : 'is not allowed here' },
      ]);
    }
    return found.flat();
  }

  #alternatives(value: Json, branches: readonly Schema[], path: Path, onlyOne: boolean): Mistake[] {
    const failures: Mistake[][] = [];
    const passed: Schema[] = [];
    for (const branch of branches) {
      const mistakes = this.check(value, branch, path);
      if (mistakes.length > 0) failures.push(mistakes);
      else if (onlyOne) passed.push(branch);
      else return [];
    }
    if (passed.length === 0) return likeliest(value, failures, path);
    if (passed.length === 1) return [];
    const fields = passed.flatMap(requiredBy);
    const predicate = fields.length > 1 ? `must have only one of ${either(fields)}` : 'fits more than one of its forms';
    return [{ path, predicate }];
  }
}

/** The mistakes of the branch that the writer most likely meant, or one mistake that names all the choices. */
function likeliest(value: Json, failures: Mistake[][], path: Path): Mistake[] {
  const isHere = (mistake: Mistake): boolean => mistake.path.length === path.length;
  const near = failures.filter((mistakes) => !mistakes.some((each) => isHere(each) && (each.types ?? each.values)));
  if (near.length === 0) {
    const values = failures.flat().flatMap((mistake) => mistake.values ?? []);
    const types = failures.flat().flatMap((mistake) => mistake.types ?? []);
    if (values.length === 0) return [{ path, ...wrongType(value, types) }];
    const complaint = wrongValue(value, values);
    if (types.length > 0) complaint.predicate += `, or of type ${either([...new Set(types)])}`;
    return [{ path, ...complaint }];
  }
  // A field with a fixed value tells the forms apart, so a branch that disagrees with it is the least likely.
  const weight = (mistake: Mistake): number =>
    mistake.path.length > path.length + 1 ? 0.01 : mistake.values?.length === 1 ? 100 : mistake.types ? 0.5 : 1;
  const scores = near.map((mistakes) => mistakes.reduce((sum, mistake) => sum + weight(mistake), 0));
  const lowest = scores.reduce((a, b) => Math.min(a, b));
  const best = near.filter((_, index) => scores[index] === lowest);
  const [first = []] = best;
  const tied = best.flat();
  if (best.length === 1 || tied.length > best.length) return first;
  if (tied.every((mistake) => isHere(mistake) && mistake.missing !== undefined)) {
    const fields = [...new Set(tied.map(({ missing }) => `\`${missing}\``))];
    return [
      { path, predicate: `needs the field ${either(fields)}`, missing: fields.length > 1 ? '' : first[0]?.missing },
    ];
  }
  const at = first[0]?.path ?? path;
  if (!tied.every((mistake) => mistake.values && jsonEquals([...mistake.path], [...at]))) return first;
  const actual = at.slice(path.length).reduce<Json>((inner, step) => (inner as JsonObject)[step] as Json, value);
  return [
    {
      path: at,
      ...wrongValue(
        actual,
        tied.flatMap((mistake) => mistake.values ?? []),
      ),
    },
  ];
}

const MAX_LISTED_FIELDS = 12;

function unknownField(map: JsonObject, properties: object, path: Path): Mistake {
  const known = Object.keys(properties);
  const unused = known.filter((name) => !Object.hasOwn(map, name));
  const name = String(path.at(-1));
  const listed = known.length > 0 && known.length <= MAX_LISTED_FIELDS;
  const help =
    didYouMean(name, nearest(name, unused) ? unused : known) ??
    (listed ? `the fields here are ${known.map((each) => `\`${each}\``).join(', ')}` : undefined);
  return { path, unknownField: true, predicate: 'is unknown', help };
}

function requiredBy(schema: Schema): string[] {
  return typeof schema === 'boolean' ? [] : (schema.required ?? []).map((name) => `\`${name}\``);
}

/** A form in which equal values have equal text. */
function sortedForm(value: Json): Json {
  if (Array.isArray(value)) return value.map(sortedForm);
  if (!isObject(value)) return value;
  const keys = Object.keys(value).sort();
  return { map: keys.map((key) => [key, sortedForm(value[key] as Json)]) };
}
