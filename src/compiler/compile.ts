import type { RuleSet } from '../formats/rules.js';
import { Assembly } from './assembly.js';
import { PAGE_SIZE } from './binary.js';
import * as layout from './layout.js';
import { link } from './link.js';
import { FORMAT_VERSION, customSections, describeGroup, type Manifest } from './manifest.js';
import { compileProgram } from './program.js';
import { reviewChecks } from './review.js';

/** One WebAssembly module that speaks OPA's ABI. The same rules always give the same bytes. */
export function compile(ruleSet: RuleSet): Uint8Array {
  const assembly = new Assembly();
  const program = compileProgram(assembly, ruleSet);
  const fixed = fixedMemory(assembly, program);
  const manifest: Manifest = {
    format: FORMAT_VERSION,
    memoryPages: Math.ceil(assembly.constants.end / PAGE_SIZE),
    hostFunctions: [...assembly.hostFunctions.keys()],
    requiredHostFunctions: [...assembly.requiredHostFunctions],
    malformed: reviewChecks().map(({ unmet }) => unmet),
    groups: ruleSet.groups.map(describeGroup),
    notes: ruleSet.notes,
  };
  return link({
    functions: assembly.functions,
    table: assembly.table,
    data: [
      { address: 0, bytes: fixed },
      { address: layout.CONSTANTS, bytes: assembly.constants.bytes },
    ],
    customSections: customSections(manifest, ruleSet.modules),
  });
}

/** The start of memory, where the runtime expects certain things at certain addresses. It adds the last constants. */
function fixedMemory({ constants }: Assembly, program: number): Uint8Array {
  const { Tag, Word, WORDS, NODE_SIZE } = layout;
  const words = Object.values(Word).filter((name) => typeof name === 'string');
  const memory = Buffer.alloc(WORDS + words.length * NODE_SIZE);
  const write = (address: number, ...values: number[]): void =>
    values.forEach((value, position) => memory.writeInt32LE(value, address + position * 4));

  write(layout.NULL, Tag.Null);
  write(layout.FALSE, Tag.Bool);
  write(layout.TRUE, Tag.Bool);
  write(layout.NONE, Tag.Optional);
  words.forEach((name, position) => {
    const text = Buffer.from(name.replace(/_$/, ''));
    write(WORDS + position * NODE_SIZE, Tag.String, text.length, constants.raw(text));
  });
  write(layout.PROGRAM, program);
  write(layout.HEAP_START, constants.end);
  return memory;
}
