// `opa build` takes the rules that it compiles out of a bundle's sources. What they read is found in the module.
import type { Position } from '../../documents/diagnostic.js';
import { builtInTypes } from '../../kubernetes/resources.js';
import { readModule } from './module.js';
import type { Outline } from './outline.js';
import { isRunByName } from './packages.js';

const LOCAL_GET = 0x20;
const I32_CONST = 0x41;
/** A compiled rule's first two parameters. */
const ROOTS = ['input', 'data'];
/** A string constant is a type byte, then at 4 its length and at 8 the address of its bytes. */
const STRING_CONSTANT = { type: 8, size: 12 };

function operandAt(code: Uint8Array, start: number): number {
  let value = 0;
  for (const [index, byte] of code.subarray(start, start + 4).entries()) {
    value |= (byte & 0x7f) << (7 * index);
    if (byte < 0x80) return value;
  }
  return 0;
}

function stringAt(memory: Buffer, address: number): string | undefined {
  if (address + STRING_CONSTANT.size > memory.length || memory[address] !== STRING_CONSTANT.type) return undefined;
  const [length, start] = [memory.readUInt32LE(address + 4), memory.readUInt32LE(address + 8)];
  const isTerminated = start > 0 && start < address && memory[start + length] === 0;
  return isTerminated ? memory.toString('utf8', start, start + length) : undefined;
}

/** Every string that the code names, and the keys that it takes straight from `input` and `data`. */
function constantsOf(code: Uint8Array, memory: Buffer): { strings: Set<string>; paths: string[][] } {
  const strings = new Set<string>();
  const paths: string[][] = [];
  for (let at = code.indexOf(I32_CONST); at >= 0; at = code.indexOf(I32_CONST, at + 1)) {
    const text = stringAt(memory, operandAt(code, at + 1));
    if (text === undefined) continue;
    strings.add(text);
    const root = code[at - 2] === LOCAL_GET ? ROOTS[code[at - 1] as number] : undefined;
    if (root) paths.push([root, text]);
  }
  return { strings, paths };
}

/** An outline for each entrypoint that is a rule to run. Each has all that the whole module reads. */
export function compiledOutlines(bytes: Uint8Array, sources: readonly Outline[], position: Position): Outline[] {
  const { entrypoints, memory } = readModule(bytes);
  const { strings, paths } = constantsOf(bytes, Buffer.from(memory.buffer));
  const reads = (...path: string[]): boolean => paths.some((own) => own.join() === path.join());
  // Rego that first gives `input` another name shows no key of it.
  if (!reads('input', 'request') && !reads('input', 'review')) paths.push(['input']);
  const resources = reads('data', 'kubernetes') ? builtInTypes().filter(({ resource }) => strings.has(resource)) : [];
  const references = [...paths, ...resources.map(({ resource }) => ['data', 'kubernetes', resource])];

  return entrypoints.flatMap((entrypoint): Outline | [] => {
    const path = entrypoint.split('/').map(decodeURIComponent);
    const name = path.at(-1) ?? '';
    if (!isRunByName(name) || sources.some((own) => own.package.join() === path.join())) return [];
    return {
      source: { text: '', locate: () => position },
      package: path.slice(0, -1),
      rules: [{ name, form: 'collection', offset: 0 }],
      references: references.map((own) => ({ path: own, offset: 0 })),
      strings,
    };
  });
}
