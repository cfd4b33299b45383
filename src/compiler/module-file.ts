// A module as `policy build` writes it: with no path of the machine that built it, and with a checksum at its end.
import { createHash } from 'node:crypto';
import { basename, isAbsolute, relative, resolve, sep } from 'node:path';
import { InputError, type Position } from '../documents/diagnostic.js';
import { packageFile } from '../documents/package-file.js';
import { HEADER_SIZE, Section, concatenate, customSection, readSections, sized } from './binary.js';
import { customSections, readManifest } from './manifest.js';

const CHECKSUM_SECTION = 'tollgate.sha256';

const checksumSection = (bytes: Uint8Array): Uint8Array =>
  customSection(CHECKSUM_SECTION, createHash('sha256').update(bytes).digest());

export function toModuleFile(module: Uint8Array): Uint8Array {
  const { manifest, modules } = readManifest(module);
  for (const group of manifest.groups) {
    for (const placed of [group, ...group.rules]) placed.position = portable(placed.position);
  }
  const bytes = concatenate([
    module.subarray(0, HEADER_SIZE),
    ...readSections(module).flatMap(({ id, content }) => (id === Section.custom ? [] : [[id], sized(content)])),
    ...customSections(manifest, Object.fromEntries(modules)),
  ]);
  return concatenate([bytes, checksumSection(bytes)]);
}

/** A changed constant leaves a module valid, and changes its verdicts. This finds damage, not forgery. */
export function checkModuleFile(file: Uint8Array): void {
  const end = file.length - checksumSection(new Uint8Array()).length;
  if (Buffer.compare(file.subarray(end), checksumSection(file.subarray(0, end))) !== 0) {
    throw new InputError('the module is damaged: its checksum is wrong or missing');
  }
}

/** A built-in's file as in the package, and any other from the working folder or else by its name alone. */
function portable(position: Position): Position {
  const within = (folder: string): string | undefined => {
    const path = relative(folder, resolve(position.file));
    return isAbsolute(path) || path.split(sep)[0] === '..' ? undefined : path.replaceAll(sep, '/');
  };
  if (!isAbsolute(position.file)) return position;
  const builtin = within(packageFile('policies'));
  return { ...position, file: builtin ? `tollgate/policies/${builtin}` : (within('.') ?? basename(position.file)) };
}
