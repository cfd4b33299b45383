import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { didYouMean, InputError } from '../../documents/diagnostic.js';
import { getKey, isObject, type JsonObject } from '../../documents/json.js';
import { packageFile } from '../../documents/package-file.js';
import { toYaml } from '../../documents/print.js';
import { readDocuments } from '../../documents/read.js';
import { listBuiltins } from '../../formats/tollgate/builtins.js';
import { SCHEMAS } from '../../formats/tollgate/schemas.js';
import { policyTestSchema } from '../../testing/suites/policy-test/schema.js';
import { addExamples, EXIT, type ExitCode } from '../command.js';
import type { Io } from '../io.js';

/** The draft that editors support best. */
const DRAFT = 'http://json-schema.org/draft-07/schema#';

export function define(command: Command): void {
  command
    .argument('[name]', 'a built-in policy, for its parameters, or one kind: Policy, Workload, Exception, PolicyTest')
    .option('--crd', "print only the OpenAPI fragment that the built-in offers for a CRD's schema, as YAML");
  addExamples(command, {
    "Give your editor the schema of all of Tollgate's kinds": 'policy schema > tollgate.schema.json',
    "See a built-in policy's parameters": 'policy schema build-isolation',
    'Keep the limits of pod-metadata in the type itself': 'policy schema pod-metadata --crd',
  });
}

export function run([name]: string[], { crd }: { crd?: boolean }, io: Io): ExitCode {
  const schema = name === undefined ? anyKind() : schemaNamed(name);
  const fragment = name === undefined ? undefined : crdFragmentOf(name);
  if (crd) {
    if (!fragment) throw new InputError('--crd needs a built-in policy that has such a fragment, as pod-metadata does');
    io.stdout.write(toYaml(fragment));
  } else {
    const definitions = fragment && { $defs: { ...(isObject(schema.$defs) && schema.$defs), crdFragment: fragment } };
    io.stdout.write(`${JSON.stringify({ $schema: DRAFT, ...schema, ...definitions }, null, 2)}\n`);
  }
  return EXIT.ok;
}

function schemaNamed(name: string): JsonObject {
  const builtins = listBuiltins().map(({ name, description, paramsSchema }) => {
    return [name, { title: `Parameters of ${name}`, description, ...paramsSchema }] as const;
  });
  const schemas = { ...kinds(), ...Object.fromEntries(builtins) };
  const schema = getKey(schemas, name);
  if (isObject(schema)) return schema;
  const help = didYouMean(name, Object.keys(schemas)) ?? `there are: ${Object.keys(schemas).join(', ')}`;
  throw new InputError([{ severity: 'error', message: `\`${name}\` is neither a built-in policy nor a kind`, help }]);
}

function crdFragmentOf(builtin: string): JsonObject | undefined {
  const file = packageFile('policies', builtin, 'crd-fragment.yaml');
  return existsSync(file) ? readDocuments([file], { anyMap: true }).documents[0]?.value : undefined;
}

function kinds(): JsonObject {
  const builtins = listBuiltins();
  const use = { enum: builtins.map(({ name }) => name) };
  const allOf = builtins.map(({ name, paramsSchema }) =>
    whenField('use', name, { properties: { params: rebased(paramsSchema, name) } }),
  );
  const Policy = { ...SCHEMAS.Policy, allOf: [{ properties: { spec: { properties: { use }, allOf } } }] };
  return { ...SCHEMAS, Policy, PolicyTest: policyTestSchema() };
}

/** With an `$id` of its own, a schema's `$ref`s still mean what they did once it lies inside another. */
function rebased(schema: JsonObject, name: string): JsonObject {
  return JSON.stringify(schema).includes('"$ref"') ? { $id: `params/${name}`, ...schema } : schema;
}

/** Other objects may share a file with ours, and are let through. */
function anyKind(): JsonObject {
  const all = kinds();
  const allOf = Object.entries(all).map(([kind, schema]) => whenField('kind', kind, schema as JsonObject));
  const ours = { properties: { kind: { enum: Object.keys(all) } }, required: ['kind'], allOf };
  return { title: 'Tollgate', type: 'object', ...whenField('apiVersion', 'tollgate.dev/v1', ours) };
}

function whenField(field: string, value: string, then: JsonObject): JsonObject {
  return { if: { properties: { [field]: { const: value } }, required: [field] }, then };
}
