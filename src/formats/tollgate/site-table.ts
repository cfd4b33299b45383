// The Workloads as the table that a module walks. In its paths -N is the Nth step of the place that was found.
import { jsonEquals, type JsonObject } from '../../documents/json.js';
import type { Overlay } from '../../kubernetes/overlays.js';
import { fieldsOf } from '../../kubernetes/schema.js';
import { repeatedPart, type PodSite, type Steps, type Workload } from '../../kubernetes/workloads.js';
import { kindKey } from './request.js';

export function siteTable(workloads: readonly Workload[]): JsonObject {
  const made: [sites: PodSite[], rows: JsonObject[]][] = [];
  const rowsOf = (sites: PodSite[]): JsonObject[] => {
    const isSame = (other: PodSite[]): boolean =>
      other.length === sites.length && other.every((site, index) => site === sites[index]);
    const rows = made.find(([other]) => isSame(other))?.[1] ?? sites.map((site) => rowOf(site, sites));
    made.push([sites, rows]);
    return rows;
  };
  return Object.fromEntries(workloads.map((workload) => [kindKey(workload), rowsOf(workload.pods)]));
}

/** Each `[*]` that the path shares with `leader` becomes a reference to the element that was found there. */
function following(leader: Steps, path: Steps): (string | number)[] {
  const parting = path.findIndex((step, index) => step !== leader[index]);
  const shared = parting < 0 ? path.length : parting;
  return path.map((step, index) => (step === null && index < shared ? -1 - index : step)) as (string | number)[];
}

function rowOf(site: PodSite, all: readonly PodSite[]): JsonObject {
  const placed = (path: Steps) => following(site.spec, path);
  const { containers, inherits, fields, ignoredFields, versions } = site;
  return {
    repeated: repeatedPart(site.spec),
    spec: placed(site.spec),
    metadata: placed(site.metadata),
    serviceAccount: site.serviceAccount.map(placed),
    whenever: site.whenever.map(placed),
    isTemplate: site.metadata.length > 1,
    overlays: [],
    ...(versions && { versions }),
    ...((containers ?? inherits ?? fields ?? ignoredFields) && scatteredParts(site, parentsOf(site, all))),
  };
}

function parentsOf({ inherits = [], versions }: PodSite, all: readonly PodSite[]): PodSite[] {
  const coexists = (other: PodSite): boolean =>
    versions?.some((name) => other.versions?.includes(name) ?? true) ?? true;
  return inherits.flatMap((spec) => all.find((other) => jsonEquals(other.spec, spec) && coexists(other)) ?? []);
}

/** For a pod that is not simply a spec and its metadata. The overlays are those of these two, then the containers'. */
function scatteredParts(site: PodSite, parents: readonly PodSite[]): JsonObject {
  const placed = (path: Steps) => following(site.spec, path);
  const inheritable = parents.flatMap(({ fields }) => fields ?? [...fieldsOf('PodSpec').keys()]);
  const overlays: Overlay[] = [
    {
      type: 'PodSpec',
      path: placed(site.spec),
      parents: parents.map(({ spec }) => placed(spec)),
      inherited: [...new Set(inheritable)].filter((name) => !/containers$/i.test(name)),
      ...(site.fields && { fields: site.fields }),
    },
    {
      type: 'ObjectMeta',
      path: placed(site.metadata),
      parents: parents.flatMap(({ metadata }) => (metadata.length > 1 ? [placed(metadata)] : [])),
    },
    ...(site.containers ?? []).map(({ path, inherits, ...rest }) => ({
      type: 'Container' as const,
      path: placed(path),
      parents: inherits.map((parent) => following(path, parent)),
      ...rest,
    })),
  ];
  // A place without containers of its own runs those of its parents.
  const runs = site.containers ?? parents.flatMap(({ containers }) => containers ?? []);
  const outside = runs
    .flatMap(({ path, inherits }) => [path, ...inherits])
    .filter((path) => !site.spec.every((step, index) => step === path[index]));
  return { overlays, outside: outside.map(placed), ignoredFields: site.ignoredFields ?? [] };
}
