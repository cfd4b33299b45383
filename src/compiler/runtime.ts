// The prebuilt runtime from wasm/, taken apart for linking.
import { readFileSync } from 'node:fs';
import { packageFile } from '../documents/package-file.js';
import { HEADER_SIZE, Reader, Section, readSections, type RawSection } from './binary.js';

export interface Runtime {
  header: Uint8Array;
  sections: RawSection[];
  exports: Map<string, { kind: number; index: number }>;
  typeCount: number;
  /** Imported and defined. The compiler's functions are numbered from here. */
  functionCount: number;
}

/** The runtime imports the memory, `opa_builtin0` and `opa_builtin1`. */
const IMPORTED_FUNCTIONS = 2;

let runtime: Runtime | undefined;

export function loadRuntime(): Runtime {
  return (runtime ??= takeApart(readFileSync(packageFile('dist', 'runtime.wasm'))));
}

function takeApart(bytes: Uint8Array): Runtime {
  const sections = readSections(bytes).filter(({ id }) => id !== Section.custom);
  const read = (wanted: number): Reader =>
    new Reader(sections.find(({ id }) => id === wanted)?.content ?? Uint8Array.of(0));
  const exports: Runtime['exports'] = new Map();
  const reader = read(Section.export);
  for (let left = reader.unsigned(); left > 0; left--) {
    exports.set(reader.name(), { kind: reader.byte(), index: reader.unsigned() });
  }
  return {
    header: bytes.subarray(0, HEADER_SIZE),
    sections,
    exports,
    typeCount: read(Section.type).unsigned(),
    functionCount: IMPORTED_FUNCTIONS + read(Section.function).unsigned(),
  };
}

/** The index of one of the runtime's functions or globals. */
export function runtimeExport(name: string): number {
  const found = loadRuntime().exports.get(name);
  if (!found) throw new Error(`the runtime does not export ${name}`);
  return found.index;
}
