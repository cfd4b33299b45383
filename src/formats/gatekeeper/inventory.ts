// Gatekeeper keeps copies of whole kinds in `data.inventory`. Here they are fetched as facts, so the kinds must be known.
import { InputError } from '../../documents/diagnostic.js';
import type { SourceDocument } from '../../documents/document.js';
import { stringAt } from '../../documents/json.js';
import { apiVersionOf, builtInTypes, parseApiVersion } from '../../kubernetes/resources.js';
import { mentions, readingsOf, type Outline, type Reading } from '../rego/outline.js';
import type { Collection } from '../rego/settings.js';
import type { SyncedKind } from './settings.js';

const ANNOTATION = 'metadata.gatekeeper.sh/requires-sync-data';
const OWN_NAMESPACE = ['input.review.namespace', 'input.review.object.metadata.namespace'];

/** The annotation is JSON inside a pair of quotes: a list of needs, each a list of alternatives. */
function annotatedKinds(template: SourceDocument): SyncedKind[] | undefined {
  const path = ['metadata', 'annotations', ANNOTATION];
  const text = stringAt(template.value, path);
  if (text === undefined) return undefined;
  try {
    const needs = JSON.parse(text.trim().replace(/^"|"$/g, '')) as Record<
      'groups' | 'versions' | 'kinds',
      string[]
    >[][];
    return needs
      .flat()
      .flatMap(({ groups, versions, kinds }) =>
        groups.flatMap((group) =>
          versions.flatMap((version) => kinds.map((kind) => ({ apiVersion: apiVersionOf({ group, version }), kind }))),
        ),
      );
  } catch {
    const message = `${ANNOTATION} is not a list of lists of {groups, versions, kinds}`;
    throw new InputError([{ severity: 'error', message, position: template.locate(path) }]);
  }
}

function builtInKinds(kind: string): SyncedKind[] {
  return builtInTypes()
    .filter((type) => type.kind === kind)
    .map((type) => ({ apiVersion: apiVersionOf(type), kind }));
}

/** An old name such as `extensions/v1beta1` Ingress, which no API server would list. */
function isRetired({ apiVersion, kind }: SyncedKind): boolean {
  const served = builtInKinds(kind);
  const ownGroup = /^[^.]*$|\.k8s\.io$/.test(parseApiVersion(apiVersion).group);
  return ownGroup && served.length > 0 && !served.some((type) => type.apiVersion === apiVersion);
}

/** `cluster[apiVersion][kind][name]`, or `namespace[namespace][apiVersion][kind][name]`. */
function kindsRead({ rest, position }: Reading, declared: SyncedKind[] | undefined): SyncedKind[] {
  const [apiVersion, kind] = rest[0] === 'cluster' ? rest.slice(1) : rest[0] === 'namespace' ? rest.slice(2) : [];
  if (typeof apiVersion === 'string' && typeof kind === 'string') return [{ apiVersion, kind }];
  const known = typeof kind === 'string' ? builtInKinds(kind) : [];
  if (!declared && known.length === 0) {
    const message = 'cannot tell which kinds of object this reads from `data.inventory`';
    const help = `name them in the template's annotation ${ANNOTATION}, or in a SyncSet among the policies`;
    throw new InputError([{ severity: 'error', message, position: position(), help }]);
  }
  const fits = (step: unknown, value: string): boolean => typeof step !== 'string' || step === value;
  return [...known, ...(declared ?? [])].filter((type) => fits(apiVersion, type.apiVersion) && fits(kind, type.kind));
}

/** A kind under its present name, if it had another. */
const servedAs = (type: SyncedKind): SyncedKind[] => (isRetired(type) ? builtInKinds(type.kind).slice(0, 1) : [type]);

export function inventoryOf(template: SourceDocument, outlines: Outline[], synced?: SyncedKind[]): Collection[] {
  const readings = readingsOf(outlines, 'data', 'inventory');
  if (readings.length === 0) return [];
  const annotated = annotatedKinds(template);
  const declared = (annotated ?? synced) && [...(annotated ?? []), ...(synced ?? [])];
  // Under `with input as`, the input's namespace may be any.
  const inputIsFixed = !mentions(outlines, 'with');

  const collections = new Map<string, Collection>();
  for (const reading of readings) {
    const [scope, namespace] = reading.rest;
    const own =
      scope === 'namespace' && typeof namespace === 'object' && OWN_NAMESPACE.includes(namespace.valueAt ?? '');
    for (const { apiVersion, kind } of kindsRead(reading, declared).flatMap(servedAs)) {
      const key = `${apiVersion} ${kind}`;
      collections.set(key, {
        apiVersion,
        kind,
        ownNamespace: own && inputIsFixed && collections.get(key)?.ownNamespace !== false,
        namespaced: ['inventory', 'namespace', '$namespace', '$apiVersion', '$kind', '$name'],
        clusterScoped: ['inventory', 'cluster', '$apiVersion', '$kind', '$name'],
      });
    }
  }
  return [...collections.values()];
}
