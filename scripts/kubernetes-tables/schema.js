// The table has a row `@API_VERSION/KIND NAME` for each kind, and `NAME FIELD...` for each struct.
//
//   FIELD  name:TYPE, then `?` if its empty value is dropped, then `=JSON` if it has a value when absent
//   TYPE   a scalar, NAME, {}TYPE (a map), []TYPE (an atomic list), [=]TYPE (a set) or [KEY,KEY]TYPE (a keyed list);
//          a `!` before a map or a NAME makes it atomic
import { valueAt } from '#src/documents/json.js';
import { builtInTypes } from '#src/kubernetes/resources.js';
import { collectionPath, startAdmissionProbe } from '../../test/e2e/support/admission-probe.js';

const NAMED_SCALARS = { Quantity: 'quantity', IntOrString: 'intOrString', Time: 'time', MicroTime: 'time' };
const EMPTY_VALUES = { string: '', bytes: '', integer: 0, number: 0, boolean: false };
/** Probed first, since their pod and job specs get none of the defaults that only a Pod or a Job gets. */
const TEMPLATE_KINDS = ['PodTemplate', 'CronJob'];

export async function schemaTable(plane) {
  const { structs, kinds } = readOpenApi(await fetchOpenApi(plane));
  await probeEmptyValues(plane, structs, kinds);
  const cell = ({ name, type, dropsEmpty, absent }) =>
    `${name}:${type}${dropsEmpty ? '?' : ''}${absent === undefined ? '' : `=${JSON.stringify(absent)}`}`;
  return [
    ...[...kinds].map(([kind, name]) => `@${kind} ${name}`).sort(),
    ...[...structs].map(([name, fields]) => [name, ...fields.map(cell)].join(' ')).sort(),
  ].join('\n');
}

async function fetchOpenApi(plane) {
  const { paths } = JSON.parse((await plane.request('GET', '/openapi/v3')).body);
  const definitions = {};
  for (const path of Object.keys(paths).filter((path) => /^apis?\/.*v\d/.test(path))) {
    Object.assign(definitions, (await plane.request('GET', `/openapi/v3/${path}`)).body.components.schemas);
  }
  return definitions;
}

function readOpenApi(definitions) {
  const lastPart = (id) => id.split('.').at(-1);
  const isUnique = (id) => Object.keys(definitions).filter((other) => lastPart(other) === lastPart(id)).length === 1;
  const nameOf = (id) => (isUnique(id) || id.includes('.core.') ? lastPart(id) : id.split('.').slice(-3).join('.'));
  const structs = new Map();

  function addStruct(id) {
    const name = nameOf(id);
    if (structs.has(name)) return name;
    structs.set(name, []);
    for (const [field, schema] of Object.entries(definitions[id].properties)) {
      structs.get(name).push({ name: field, type: typeOf(schema), absent: schema.default });
    }
    return name;
  }

  function typeOf(schema) {
    const id = (schema.allOf?.[0] ?? schema).$ref?.split('/').at(-1);
    const atomic =
      (schema['x-kubernetes-map-type'] ?? definitions[id]?.['x-kubernetes-map-type']) === 'atomic' ? '!' : '';
    if (id) return NAMED_SCALARS[lastPart(id)] ?? (definitions[id].properties ? atomic + addStruct(id) : 'any');
    if (schema.type === 'object') return `${atomic}{}${typeOf(schema.additionalProperties)}`;
    if (schema.type !== 'array') return schema.format === 'byte' ? 'bytes' : schema.type;
    const keys = { map: schema['x-kubernetes-list-map-keys'], set: '=' }[schema['x-kubernetes-list-type']];
    return `[${keys ?? ''}]${typeOf(schema.items)}`;
  }

  const kinds = new Map();
  for (const [id, { 'x-kubernetes-group-version-kind': served = [], properties }] of Object.entries(definitions)) {
    if (served.length !== 1 || !properties?.metadata || /(List|\.Status)$/.test(id)) continue;
    const [{ group, version, kind }] = served;
    kinds.set([group, version, kind].filter(Boolean).join('/'), addStruct(id));
  }
  return { structs, kinds };
}

/**
 * OpenAPI does not tell `hostPID: false`, which vanishes, from `privileged: false`, which stays. A mutating webhook
 * does, since it is sent even invalid objects: each struct goes to it once with empty fields, and once with none.
 */
async function probeEmptyValues(plane, structs, kinds) {
  const probe = await startAdmissionProbe(plane);
  const done = new Set();

  async function visit(type, name, path) {
    if (done.has(name)) return;
    const fields = structs.get(name);
    const through = async (value) => {
      const object = path.reduceRight((inner, step) => (step === 0 ? [inner] : { [step]: inner }), value);
      const { mutating } = await probe.send('POST', `${collectionPath(type)}?dryRun=All`, object);
      return valueAt(mutating?.object, path);
    };
    const bare = await through({});
    const emptied = await through(Object.fromEntries(fields.map((field) => [field.name, emptyValueOf(field.type)])));
    if (!bare || !emptied) return;
    done.add(name);
    for (const field of fields) {
      const empty = emptyValueOf(field.type);
      const unset = { intOrString: 0, quantity: '0' }[field.type] ?? null;
      if (bare[field.name] === unset) field.absent = unset;
      field.dropsEmpty = empty !== undefined && JSON.stringify(emptied[field.name]) !== JSON.stringify(empty);
      const [, list, inner] = /^(\[.*\])?!?([\w.]*)$/.exec(field.type) ?? [];
      if (structs.has(inner)) await visit(type, inner, [...path, field.name, ...(list ? [0] : [])]);
    }
  }

  const isTemplate = ({ kind }) => Number(TEMPLATE_KINDS.includes(kind));
  for (const type of builtInTypes().toSorted((left, right) => isTemplate(right) - isTemplate(left))) {
    await visit(type, kinds.get([type.group, type.version, type.kind].filter(Boolean).join('/')), []);
  }
  probe.stop();
}

function emptyValueOf(type) {
  if (type.startsWith('[')) return [];
  return /^!?\{/.test(type) ? {} : EMPTY_VALUES[type];
}
