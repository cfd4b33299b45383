// Appends the compiler's functions and data to the runtime, which makes one module.
import { Op, Reader, Section, Type, concatenate, name, signed, sized, unsigned, type Chunk } from './binary.js';
import { loadRuntime } from './runtime.js';

export interface Addition {
  /** Each takes `arity` 32-bit words and returns one. */
  functions: { arity: number; body: Uint8Array }[];
  /** Function indexes. The table's first place stays empty, so that 0 can mean "no expression". */
  table: number[];
  data: { address: number; bytes: Uint8Array }[];
  customSections: Uint8Array[];
}

/** The order that the format prescribes. */
const SECTION_ORDER = [1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 10, 11];

const isAbi = (exported: string): boolean => /^(opa_|builtins$|entrypoints$)/.test(exported);
const offset = (address: number): number[] => [Op.i32Const, ...signed(address), Op.end];

export function link({ functions, table, data, customSections }: Addition): Uint8Array {
  const runtime = loadRuntime();
  const sections = new Map(runtime.sections.map(({ id, content }) => [id, content]));
  const extend = (id: number, entries: Chunk[]): void => {
    const existing = new Reader(sections.get(id) ?? Uint8Array.of(0));
    sections.set(id, concatenate([unsigned(existing.unsigned() + entries.length), existing.rest(), ...entries]));
  };
  const replace = (id: number, entries: Chunk[]): void => {
    sections.delete(id);
    extend(id, entries);
  };

  const arities = [...new Set(functions.map(({ arity }) => arity))];
  const signature = (arity: number): Chunk => [Type.func, ...sized(Array<number>(arity).fill(Type.i32)), 1, Type.i32];
  extend(Section.type, arities.map(signature));
  extend(
    Section.function,
    functions.map(({ arity }) => unsigned(runtime.typeCount + arities.indexOf(arity))),
  );
  extend(
    Section.code,
    functions.map(({ body }) => sized(body)),
  );
  extend(
    Section.data,
    data.map(({ address, bytes }) => concatenate([[0], offset(address), sized(bytes)])),
  );
  // Only instructions on passive data need the count, and the runtime has none.
  sections.delete(Section.dataCount);
  replace(Section.table, [[Type.funcref, 0, ...unsigned(table.length + 1)]]);
  replace(Section.element, [
    [0, ...offset(1), ...unsigned(table.length), ...table.flatMap((index) => unsigned(index))],
  ]);
  replace(
    Section.export,
    [...runtime.exports]
      .filter(([exported]) => isAbi(exported))
      .map(([exported, { kind, index }]) => concatenate([name(exported), [kind], unsigned(index)])),
  );

  const chunks: Chunk[] = [runtime.header];
  for (const id of SECTION_ORDER) {
    const content = sections.get(id);
    if (content) chunks.push([id], unsigned(content.length), content);
  }
  return concatenate([...chunks, ...customSections]);
}
