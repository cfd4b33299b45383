// One version of a file or of a cluster object, and the engine that a set of them makes.
import type { Diagnostic } from '../../documents/diagnostic.js';
import type { SourceDocument } from '../../documents/document.js';
import type { Engine } from '../../engine/engine.js';
import { compilePolicies } from '../../engine/load.js';

export interface Version {
  /** Equal for equal content. */
  content: string;
  documents: SourceDocument[];
  /** What a file from `policy build` holds. */
  modules: Uint8Array[];
  /** About its built modules, which are not compiled again. */
  warnings?: Diagnostic[];
}

export interface Built {
  engine: Engine;
  warnings: Diagnostic[];
}

export type Build = (versions: Version[]) => Promise<Built>;

/** `objects` are the documents among the policies that are not policies, such as parameters. */
export function builderOf(makeEngine: (modules: Uint8Array[], objects: SourceDocument[]) => Engine): Build {
  return async (versions) => {
    const documents = versions.flatMap((version) => version.documents);
    const { modules, objects, warnings } = await compilePolicies(documents, { mode: 'serve' });
    const engine = makeEngine([...versions.flatMap((version) => version.modules), ...modules], objects);
    return { engine, warnings: [...versions.flatMap((version) => version.warnings ?? []), ...warnings] };
  };
}

export function policyNames({ engine }: Built): Set<string> {
  return new Set(engine.groups.map(({ policy }) => policy));
}
