// One engine for the policies of the files and of the cluster, chosen as the server chooses them.
import type { Diagnostic } from '../documents/diagnostic.js';
import { stringAt, stringifyJson, type JsonObject } from '../documents/json.js';
import { documentOf } from '../documents/read.js';
import { Engine } from '../engine/engine.js';
import type { FactSource } from '../engine/facts.js';
import { objectAt } from '../kubernetes/fields.js';
import { parseApiVersion } from '../kubernetes/resources.js';
import { takeChanges } from '../webhook/policies/changes.js';
import { loadFiles } from '../webhook/policies/files.js';
import { describe, selectObjects, versionOfObject } from '../webhook/policies/objects.js';
import { builderOf, type Version } from '../webhook/policies/version.js';
import type { ClusterPolicies, Gap } from './cluster-policies.js';
import { TolerationGate } from './gate.js';
import type { Holdings } from './holdings.js';

export interface PolicySources {
  paths: readonly string[];
  cluster?: ClusterPolicies;
  digestKey?: string;
}

export interface Policies {
  engine: Engine;
  facts: FactSource;
  /** The `toleration-rbac` among them, or else one with the default parameters. */
  gate: TolerationGate;
  warnings: Diagnostic[];
  gaps: Gap[];
}

const DEFAULT_GATE: JsonObject = {
  apiVersion: 'tollgate.dev/v1',
  kind: 'Policy',
  metadata: { name: 'tollgate-assumed-toleration-rbac' },
  spec: { use: 'toleration-rbac' },
};

/** A mistake in a file is an InputError. A cluster's policy that does not load is a gap, and the others still run. */
export async function loadPolicies(
  { paths, cluster, digestKey }: PolicySources,
  holdings: Holdings,
): Promise<Policies> {
  const factsOf = new WeakMap<Engine, FactSource>();
  const build = builderOf((modules, objects) => {
    const facts = holdings.facts(objects.map(({ value }) => value));
    const engine = new Engine(modules, { facts, digestKey, serving: true });
    factsOf.set(engine, facts);
    return engine;
  });
  const files = await loadFiles(paths, build);
  let [versions, built] = [[...files.inForce.values()], files.built];
  const gaps = [...(cluster?.gaps ?? [])];

  // A file stands in for the cluster's object of the same name, so an edit can be tried before it is applied.
  const written = new Set(versions.flatMap(({ documents }) => documents.map(({ value }) => identityOf(value))));
  const [foreign = [], own = []] = [cluster?.foreign, cluster?.own].map((objects) =>
    objects?.filter((object) => !written.has(identityOf(object))),
  );
  const buildWith = (more: Version[]) => build([...versions, ...more]);
  const selections = [
    foreign.length > 0 && (() => takeChanges(new Map(), new Map(foreign.map(foreignSource)), buildWith)),
    own.length > 0 && (() => selectObjects(own, new Map(), buildWith)),
  ];
  const warnings = [...files.warnings];
  for (const select of selections.filter((wanted) => wanted !== false)) {
    const selection = await select();
    [versions, built] = [[...versions, ...selection.inForce.values()], selection.built];
    for (const [about, errors] of selection.rejected) {
      const causes = errors.map((error) => describeInCluster(error)).join('; ');
      if (!selection.inForce.has(about)) gaps.push({ about, message: `cannot load ${about}: ${causes}` });
      else warnings.push({ severity: 'warning', message: `${about} runs in its last good version: ${causes}` });
    }
  }

  const { engine } = built;
  const gate =
    TolerationGate.of(engine, true) ??
    (TolerationGate.of((await buildWith([versionOfObject(DEFAULT_GATE)])).engine, false) as TolerationGate);
  const inFiles = ({ position }: Diagnostic): boolean => !position || files.inForce.has(position.file);
  const late = built.warnings.map((one): Diagnostic =>
    inFiles(one) ? one : { severity: 'warning', message: describeInCluster(one) },
  );
  return { engine, facts: factsOf.get(engine) as FactSource, gate, warnings: [...warnings, ...late], gaps };
}

function identityOf(object: JsonObject): string {
  const { group } = parseApiVersion(stringAt(object, ['apiVersion']) ?? '');
  const namespace = group === 'policies.kyverno.io' ? stringAt(object, ['metadata', 'namespace']) : undefined;
  return stringifyJson([group, object.kind, namespace, stringAt(object, ['metadata', 'name'])]);
}

function foreignSource(object: JsonObject): [string, Version] {
  const { name = '', namespace, labels = {}, annotations = {} } = objectAt(object, ['metadata']) ?? {};
  const { apiVersion = null, kind = null, spec = {} } = object;
  const value = { apiVersion, kind, metadata: { name, ...(namespace && { namespace }), labels, annotations }, spec };
  const source = [kind, namespace, name].filter(Boolean).join('/');
  return [source, { content: stringifyJson(value), documents: [documentOf(value as JsonObject, source)], modules: [] }];
}

/** An object has no lines to show. */
function describeInCluster(diagnostic: Diagnostic): string {
  const { position, message } = diagnostic;
  if (position && 'field' in position) return describe(diagnostic);
  return position ? `${position.file}: ${message}` : message;
}
