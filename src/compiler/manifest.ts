// The custom sections that say what a module holds. With them a built module needs none of its source.
import { InputError, type Position } from '../documents/diagnostic.js';
import { parseJson, stringifyJson, type Json } from '../documents/json.js';
import type { Action, Change, Rule, RuleGroup } from '../formats/rules.js';
import { Reader, Section, customSection, readSections } from './binary.js';

/** docs/architecture.md lists what it covers. */
export const FORMAT_VERSION = 1;

/** Keeps the names apart from opa-wasm's own built-ins, which would win. */
export const HOST_FUNCTION_PREFIX = 'cel.';

/** The host function that sets `CLOCK`. */
export const CLOCK_FUNCTION = '@clock';

const MANIFEST_SECTION = 'tollgate';
const MODULE_SECTION_PREFIX = 'tollgate.module.';

export interface Manifest {
  format: number;
  /** What the constants need. */
  memoryPages: number;
  /** Every host function that the module may call. */
  hostFunctions: string[];
  /** Those that it cannot work without. */
  requiredHostFunctions: string[];
  /** The wording of the checks on a review. */
  malformed: string[];
  groups: GroupInfo[];
  notes: Record<string, Json>;
}

export type GroupInfo = Pick<
  RuleGroup,
  'policy' | 'phase' | 'position' | 'reach' | 'actions' | 'failurePolicy' | 'reinvocation' | 'unbound'
> & { unmet: string[]; rules: RuleInfo[] };

export type RuleInfo = { name: string; position: Position; actions: Action[]; unmet: string[] } & (
  | { type: 'validate'; message: string; reason?: string }
  | { type: 'mutate'; strategies: Change['strategy'][] }
  | { type: 'annotate'; key: string }
  | { type: 'delegate'; module: string; settings: Json }
);

const withoutSource = ({ file, line, column }: Position): Position => ({ file, line, column });

export function describeGroup(group: RuleGroup): GroupInfo {
  const { policy, phase, reach, actions, failurePolicy, reinvocation, unbound } = group;
  const unmet = [...group.match, ...group.conditions].map((condition) => condition.unmet);
  const position = withoutSource(group.position);
  const rules = group.rules.map(describeRule);
  return { policy, phase, position, reach, actions, failurePolicy, reinvocation, unbound, unmet, rules };
}

function describeRule({ name, position, actions, conditions, body }: Rule): RuleInfo {
  const common = { name, position: withoutSource(position), actions, unmet: conditions.map(({ unmet }) => unmet) };
  switch (body.type) {
    case 'validate':
      return { ...common, type: body.type, message: body.message, reason: body.reason };
    case 'mutate':
      return { ...common, type: body.type, strategies: body.changes.map(({ strategy }) => strategy) };
    case 'annotate':
      return { ...common, type: body.type, key: body.key };
    case 'delegate':
      return { ...common, ...body };
  }
}

export function customSections(manifest: Manifest, modules: Record<string, Uint8Array>): Uint8Array[] {
  return [
    customSection(MANIFEST_SECTION, Buffer.from(stringifyJson(manifest))),
    ...Object.entries(modules).map(([key, bytes]) => customSection(MODULE_SECTION_PREFIX + key, bytes)),
  ];
}

/** The module must be valid WebAssembly. */
export function readManifest(module: Uint8Array): { manifest: Manifest; modules: Map<string, Uint8Array> } {
  let manifest: Manifest | undefined;
  const modules = new Map<string, Uint8Array>();
  for (const { id, content } of readSections(module)) {
    if (id !== Section.custom) continue;
    const reader = new Reader(content);
    const name = reader.name();
    if (name === MANIFEST_SECTION) manifest = parseManifest(reader.rest());
    else if (name.startsWith(MODULE_SECTION_PREFIX))
      modules.set(name.slice(MODULE_SECTION_PREFIX.length), reader.rest());
  }
  if (!manifest) {
    throw new InputError(
      'this WebAssembly module was not written by `policy build`; of `opa build`, give the whole bundle',
    );
  }
  if (manifest.format !== FORMAT_VERSION) {
    throw new InputError(`the module has format ${manifest.format}, and this release reads format ${FORMAT_VERSION}`);
  }
  return { manifest, modules };
}

function parseManifest(bytes: Uint8Array): Manifest {
  try {
    return parseJson(new TextDecoder().decode(bytes)) as unknown as Manifest;
  } catch {
    throw new InputError('the module is damaged: its description cannot be read');
  }
}
