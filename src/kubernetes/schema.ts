// The fields of Kubernetes' own types. A type's row in the table is parsed when it is first asked for.
import { stringAt, type Json, type JsonObject } from '../documents/json.js';
import { SCHEMA } from './generated/schema.js';

const SCALARS = ['string', 'bytes', 'time', 'integer', 'number', 'boolean', 'quantity', 'intOrString', 'any'] as const;
export type ScalarType = (typeof SCALARS)[number];

/** An atomic value is replaced as a whole by a structured merge. A list that is not has `keys`, or is a set. */
export type Schema =
  | { type: ScalarType }
  | { type: 'list'; items: Schema; atomic: boolean; keys?: readonly string[] }
  | { type: 'map'; values: Schema; atomic: boolean }
  | { type: 'struct'; name: string; atomic: boolean };

export interface Field {
  schema: Schema;
  /** The server drops `""`, `0`, `false`, `[]` or `{}` here. */
  dropsEmpty: boolean;
  /** What the server writes when the field is left out. */
  absent?: Json;
}

const structs = new Map<string, ReadonlyMap<string, Field>>();
let kinds: Map<string, Schema> | undefined;

export function structNamed(name: string): Schema {
  return { type: 'struct', name, atomic: false };
}

/** Undefined for a kind that is not Kubernetes' own. */
export function schemaOfKind(apiVersion: string, kind: string): Schema | undefined {
  kinds ??= new Map(
    Array.from(SCHEMA.matchAll(/^@(\S+) (\S+)$/gm), ([, served = '', name = '']) => [served, structNamed(name)]),
  );
  return kinds.get(`${apiVersion}/${kind}`);
}

export function schemaOf(object: JsonObject): Schema | undefined {
  return schemaOfKind(stringAt(object, ['apiVersion']) ?? '', stringAt(object, ['kind']) ?? '');
}

/** The fields of a struct, such as `PodSpec`. Throws for a name that the table lacks. */
export function fieldsOf(struct: string): ReadonlyMap<string, Field> {
  let fields = structs.get(struct);
  if (!fields) {
    const start = SCHEMA.indexOf(`\n${struct} `);
    if (start < 0) throw new Error(`Kubernetes has no type ${struct}`);
    const cells = SCHEMA.slice(start + struct.length + 2, SCHEMA.indexOf('\n', start + 1)).split(' ');
    // As an object's keys the names are interned, so that finding one compares no text.
    structs.set(struct, (fields = new Map(Object.entries(Object.fromEntries(cells.map(parseField))))));
  }
  return fields;
}

function parseField(cell: string): [string, Field] {
  const [, name = '', type = '', dropsEmpty, absent] = /^([^:]+):((?:\[=\]|[^?=])+)(\?)?(?:=(.*))?$/.exec(cell) ?? [];
  return [name, { schema: parseType(type), dropsEmpty: Boolean(dropsEmpty), absent: absent && JSON.parse(absent) }];
}

function parseType(text: string): Schema {
  const [, mark, keys, map, rest = ''] = /^(!)?(?:\[(.*?)\]|(\{\}))?(.*)$/.exec(text) ?? [];
  const atomic = Boolean(mark);
  if (map) return { type: 'map', values: parseType(rest), atomic };
  if (keys === '' || keys === '=') return { type: 'list', items: parseType(rest), atomic: keys === '' };
  if (keys) return { type: 'list', items: parseType(rest), atomic: false, keys: keys.split(',') };
  const scalar = SCALARS.find((name) => name === rest);
  return scalar ? { type: scalar } : { type: 'struct', name: rest, atomic };
}
