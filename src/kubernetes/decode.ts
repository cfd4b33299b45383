// What becomes of JSON on its way through the API server's Go types.
import { isObject, setKey, type Json, type JsonObject, type Path } from '../documents/json.js';
import { canonicalQuantity } from './quantity.js';
import { fieldsOf, type Field, type ScalarType, type Schema } from './schema.js';
import { defaulterOf, type Defaulter } from './type-defaults.js';

export interface FieldProblems {
  /** Fields that the type lacks, and the server drops. kubectl refuses them unless told otherwise. */
  unknownFields: Path[];
  /** Values of the wrong type, for which the server refuses the object. They are kept as written. */
  invalidFields: { path: Path; expected: string }[];
}

const isString = (value: Json): boolean => typeof value === 'string';
const isInteger = (value: Json): boolean => typeof value === 'bigint' || Number.isInteger(value);

const SCALARS: Record<Exclude<ScalarType, 'quantity'>, { name: string; zero: Json; fits(value: Json): boolean }> = {
  string: { name: 'a string', zero: '', fits: isString },
  bytes: { name: 'a string in base64', zero: '', fits: isString },
  time: { name: 'a time', zero: null, fits: isString },
  integer: { name: 'an integer', zero: 0, fits: isInteger },
  number: { name: 'a number', zero: 0, fits: (value) => typeof value === 'number' || typeof value === 'bigint' },
  boolean: { name: 'true or false', zero: false, fits: (value) => typeof value === 'boolean' },
  intOrString: { name: 'an integer or a string', zero: 0, fits: (value) => isInteger(value) || isString(value) },
  any: { name: 'anything', zero: null, fits: () => true },
};

export function isEmpty(value: Json | undefined): boolean {
  if (typeof value !== 'object' || value === null) return !value;
  return (Array.isArray(value) ? value : Object.keys(value)).length === 0;
}

/** What decoding needs of a struct, worked out once. */
interface Plan {
  fields: ReadonlyMap<string, Field>;
  alwaysPresent: { key: string; absent: Json; schema: Schema }[];
  defaulter: Defaulter | undefined;
}

const plans = new Map<string, Plan>();

function planOf(struct: string): Plan {
  let plan = plans.get(struct);
  if (!plan) {
    const fields = fieldsOf(struct);
    const alwaysPresent = [...fields].flatMap(([key, { absent, dropsEmpty, schema }]) =>
      absent === undefined || (dropsEmpty && isEmpty(absent)) ? [] : { key, absent, schema },
    );
    plans.set(struct, (plan = { fields, alwaysPresent, defaulter: defaulterOf(struct) }));
  }
  return plan;
}

/** Most amounts are written as the server writes them, which spares the arithmetic. */
const CANONICAL = /^[1-9]\d{0,2}(m|k|[KMGT]i|[MGT])?$/;

function quantityOf(value: string | number | bigint): string | undefined {
  return typeof value === 'string' && CANONICAL.test(value) ? value : canonicalQuantity(value);
}

/** A copy without unknown fields and empty values, with canonical quantities, and with each type's defaults. */
export function decode(root: Json, schema: Schema, at: Path = []): { value: Json; problems: FieldProblems } {
  const decoder = new Decoder([...at]);
  return { value: decoder.read(root, schema), problems: decoder.problems };
}

class Decoder {
  readonly problems: FieldProblems = { unknownFields: [], invalidFields: [] };

  constructor(private readonly path: (string | number)[]) {}

  read(value: Json, schema: Schema): Json {
    switch (schema.type) {
      case 'struct':
        return value === null || isObject(value) ? this.struct(value ?? {}, schema.name) : this.invalid(value, 'a map');
      case 'map':
        return isObject(value) ? this.map(value, schema.values) : value === null ? null : this.invalid(value, 'a map');
      case 'list':
        if (Array.isArray(value)) return this.list(value, schema.items);
        return value === null ? null : this.invalid(value, 'a list');
      case 'quantity':
        if (typeof value === 'object' || typeof value === 'boolean')
          return value === null ? '0' : this.invalid(value, 'a quantity');
        return quantityOf(value) ?? this.invalid(value, 'a quantity');
      default: {
        const { name, zero, fits } = SCALARS[schema.type];
        return value === null ? zero : fits(value) ? value : this.invalid(value, name);
      }
    }
  }

  private invalid(value: Json, expected: string): Json {
    this.problems.invalidFields.push({ path: [...this.path], expected });
    return value;
  }

  private child(step: string | number, value: Json, schema: Schema): Json {
    if (typeof value === schema.type) return value;
    this.path.push(step);
    const result = this.read(value, schema);
    this.path.pop();
    return result;
  }

  private list(list: Json[], items: Schema): Json[] {
    const result: Json[] = [];
    for (const item of list) result.push(this.child(result.length, item, items));
    return result;
  }

  private map(map: JsonObject, values: Schema): JsonObject {
    const result: JsonObject = {};
    for (const key of Object.keys(map)) setKey(result, key, this.child(key, map[key] ?? null, values));
    return result;
  }

  private struct(struct: JsonObject, name: string): JsonObject {
    const { fields, alwaysPresent, defaulter } = planOf(name);
    const result: JsonObject = {};
    for (const key in struct) {
      const field = fields.get(key);
      const written = struct[key] ?? null;
      if (!field) this.problems.unknownFields.push([...this.path, key]);
      else if (written !== null) {
        const value = this.child(key, written, field.schema);
        if (!field.dropsEmpty || !isEmpty(value)) result[key] = value;
      }
    }
    for (const { key, absent, schema } of alwaysPresent) {
      if (result[key] === undefined)
        result[key] = schema.type === 'struct' && absent ? this.struct({}, schema.name) : absent;
    }
    defaulter?.(result);
    return result;
  }
}
