// Where a function that OPA compiles into its modules parts from OPA's evaluator, the faulty case is sent to the host.
import {
  concatenate,
  HEADER_SIZE,
  Op,
  Reader,
  readSections,
  Section,
  signed,
  sized,
  Type,
  unsigned,
} from '../../compiler/binary.js';
import { itemsOf, stringOf, type Builtin } from './builtins/builtin.js';
import { checkLength } from './limits.js';

interface Repair {
  /** In the module's table of names. */
  function: string;
  arity: number;
  /** Instructions that say whether this call is the faulty case. */
  when: number[];
  builtin: Builtin;
}

const [LOAD, LOAD_BYTE, RETURN] = [0x28, 0x2d, 0x0f];
/** A value starts with its type, and a string has its length next. */
const [SET_TYPE, LENGTH_OFFSET] = [7, 4];
const FUNCTION_NAMES = 1;

const isEmpty = (operand: number): number[] => [Op.localGet, operand, LOAD, 2, LENGTH_OFFSET, Op.i32Const, 0, Op.i32Eq];

function joined(pieces: string[], separator: string): string {
  checkLength((pieces.length - 1) * separator.length);
  return pieces.join(separator);
}

const REPAIRS: readonly Repair[] = [
  {
    // It never returns when asked to replace '', as common Rego does to take the unit off a quantity that has none.
    function: 'opa_strings_replace',
    arity: 3,
    when: isEmpty(1),
    builtin: ([text, old, filler]) => (old === '' ? joined(['', ...stringOf(text), ''], stringOf(filler)) : undefined),
  },
  {
    // It joins a set in the order of its hash table.
    function: 'opa_strings_concat',
    arity: 2,
    when: [Op.localGet, 1, LOAD_BYTE, 0, 0, Op.i32Const, SET_TYPE, Op.i32Eq],
    builtin: ([separator, set]) => joined(itemsOf(set).map(stringOf), stringOf(separator)),
  },
  // These have no value for '', so a rule about the values of a Secret would pass an empty one.
  ...['opa_base64_decode', 'opa_base64_url_decode'].map((name): Repair => ({
    function: name,
    arity: 1,
    when: isEmpty(0),
    builtin: ([text]) => (text === '' ? '' : undefined),
  })),
  {
    // It refuses '', and takes stray characters and missing padding.
    function: 'opa_base64_is_valid',
    arity: 1,
    when: [Op.i32Const, 1],
    builtin: ([text]) => {
      const digits = typeof text === 'string' && text.replace(/[\r\n]/g, '');
      return digits !== false && digits.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(digits);
    },
  },
];

/** A module numbers its own built-ins from 0, so the repairs count down from -1. */
export const repairOf = (id: number): Builtin | undefined => REPAIRS[-1 - id]?.builtin;

function functionIndexes(module: WebAssembly.Module): Map<string, number> {
  const indexes = new Map<string, number>();
  const [section = new ArrayBuffer(0)] = WebAssembly.Module.customSections(module, 'name');
  for (const reader = new Reader(new Uint8Array(section)); !reader.done;) {
    const [id, names] = [reader.byte(), new Reader(reader.sized())];
    for (let left = id === FUNCTION_NAMES ? names.unsigned() : 0; left > 0; left--) {
      const index = names.unsigned();
      indexes.set(names.name(), index);
    }
  }
  return indexes;
}

/** Puts instructions first in a function, after the declarations of its locals. */
function withPrologue(body: Uint8Array, prologue: number[]): Uint8Array {
  const reader = new Reader(body);
  const locals = Array.from({ length: reader.unsigned() }, () => [...unsigned(reader.unsigned()), reader.byte()]);
  return concatenate([unsigned(locals.length), ...locals, prologue, reader.rest()]);
}

export function repaired(bytes: Uint8Array, module: WebAssembly.Module): WebAssembly.Module {
  const indexes = functionIndexes(module);
  const imports = WebAssembly.Module.imports(module).filter(({ kind }) => kind === 'function');
  const prologues = new Map(
    REPAIRS.flatMap(({ function: name, arity, when }, position) => {
      const [index, host] = [indexes.get(name), imports.findIndex((own) => own.name === `opa_builtin${arity}`)];
      if (index === undefined || host < 0) return [];
      const operands = Array.from({ length: arity }, (_, local) => [Op.localGet, local]).flat();
      const call = [Op.i32Const, ...signed(-1 - position), Op.i32Const, 0, ...operands, Op.call, ...unsigned(host)];
      return [[index - imports.length, [...when, Op.if, Type.none, ...call, RETURN, Op.end]]];
    }),
  );

  const repairCode = (content: Uint8Array): Uint8Array => {
    const reader = new Reader(content);
    const bodies = Array.from({ length: reader.unsigned() }, (_, index) => {
      const [body, prologue] = [reader.sized(), prologues.get(index)];
      return sized(prologue ? withPrologue(body, prologue) : body);
    });
    return concatenate([unsigned(bodies.length), ...bodies]);
  };
  const sections = readSections(bytes).flatMap(({ id, content }) => [
    [id],
    sized(id === Section.code ? repairCode(content) : content),
  ]);
  return new WebAssembly.Module(concatenate([bytes.subarray(0, HEADER_SIZE), ...sections]) as BufferSource);
}
