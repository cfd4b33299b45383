// The policies that come from the cluster. They are added to those of the files, and can never displace them.
import { nameOf } from '../../cluster/mirror.js';
import { lastGoodSpecOf, type PolicyStatus } from '../../cluster/policy-objects.js';
import { printable, renderDiagnostic, type Diagnostic, type Position } from '../../documents/diagnostic.js';
import type { SourceDocument } from '../../documents/document.js';
import {
  formatPath,
  isObject,
  stringAt,
  stringifyJson,
  valueAt,
  type Json,
  type JsonObject,
  type Path,
} from '../../documents/json.js';
import { takeChanges, type Selection, type Sources } from './changes.js';
import type { Build, Built, Version } from './version.js';

/** An object has no lines, so a place in it is a field. */
type FieldPosition = Position & { field?: string };

export function sourceNameOf(object: JsonObject): string {
  return `${stringAt(object, ['kind'])}/${nameOf(object)}`;
}

/** Only the spec counts: labels, annotations and the status may change without a reload. */
export function versionOfObject(object: JsonObject, spec: Json = object.spec ?? null): Version {
  const value = {
    apiVersion: object.apiVersion ?? null,
    kind: object.kind ?? null,
    metadata: { name: nameOf(object) },
    spec,
  };
  return { content: stringifyJson(value), documents: [documentAt(value, sourceNameOf(object), [])], modules: [] };
}

/** An object with a mistake keeps its last good version: the one in `previous`, or else the one in its status. */
export async function selectObjects(
  objects: readonly JsonObject[],
  previous: Sources<Version>,
  build: Build,
): Promise<Selection<Version, Built>> {
  const newest = new Map(objects.map((object) => [sourceNameOf(object), versionOfObject(object)]));
  const base = new Map([...previous].filter(([name]) => newest.has(name)));
  const changes = new Map([...newest].filter(([name, { content }]) => content !== base.get(name)?.content));
  // What was in force can stop compiling, when a file takes its name or something that it relies on is deleted.
  const first = await takeChanges(base, changes, build).catch(() => takeChanges(new Map(), newest, build));

  const fallbacks = new Map<string, Version>();
  for (const object of objects) {
    const name = sourceNameOf(object);
    const stored = lastGoodSpecOf(object);
    const lastGood = previous.get(name) ?? (stored === undefined ? undefined : versionOfObject(object, stored));
    if (lastGood && !first.inForce.has(name)) fallbacks.set(name, lastGood);
  }
  if (fallbacks.size === 0) return first;
  return { ...(await takeChanges(first.inForce, fallbacks, build)), rejected: first.rejected };
}

export function statusOf(name: string, { inForce, rejected, built }: Selection<Version, Built>): PolicyStatus {
  const errors = rejected.get(name);
  if (!errors) return { reason: 'Loaded', message: warningsAbout(name, built).join('\n') };
  const message = errors.map(describe).join('\n');
  const lastGoodSpec = inForce.get(name)?.documents[0]?.value.spec;
  return { reason: lastGoodSpec === undefined ? 'Refused' : 'KeptLastGood', message, lastGoodSpec };
}

export function warningsAbout(name: string, { warnings }: Built): string[] {
  return warnings.filter(({ position }) => position?.file === name).map(describe);
}

export function describe(diagnostic: Diagnostic): string {
  const { message, help } = diagnostic;
  const position: FieldPosition | undefined = diagnostic.position;
  if (position?.field === undefined) return renderDiagnostic(diagnostic);
  const place = [position.file, position.field].filter(Boolean).join(' ');
  return printable(`${place}: ${message}${help ? ` (${help})` : ''}`);
}

function documentAt(root: JsonObject, file: string, base: Path): SourceDocument {
  const value = valueAt(root, base);
  return {
    file,
    value: isObject(value) ? value : {},
    locate(path, { offset } = {}): FieldPosition {
      const field = formatPath([...base, ...path]).replace(/^\$\.?/, '');
      return { file, line: 1, column: 1, field: offset ? `${field}, character ${offset + 1}` : field };
    },
    child: (path) => documentAt(root, file, [...base, ...path]),
  };
}
