import { jsonEquals, stringifyJson, type Json } from '../../documents/json.js';
import {
  MOST_PAGES,
  textAt,
  type HostBuiltinName,
  type RegoExports,
  type RegoModule,
} from '../../formats/rego/module.js';
import { LoadedPolicy } from '../opa-wasm.js';
import { BUILTINS, callBuiltin } from './builtins/index.js';
import { lengthMeter } from './limits.js';
import { repairOf } from './repairs.js';
import { readTerm, writeTerm } from './terms.js';

const PAGE = 64 * 1024;
const MEBIBYTE = 1024 * 1024;
const KEPT_GROWTH = 8 * MEBIBYTE;

const encoder = new TextEncoder();
const bufferOf = (json: Json): ArrayBuffer => encoder.encode(stringifyJson(json)).buffer;
const outOfMemory = (): Error => new Error(`Rego needed more than ${(MOST_PAGES * PAGE) / MEBIBYTE} MiB of memory`);

/**
 * One instance of a Rego module, evaluated by opa-wasm. Its imports are bound here, because the package's own pass
 * operands through JSON.parse, which turns sets into lists and rounds large integers.
 */
export class RegoInstance {
  readonly #module: RegoModule;
  readonly #memory: WebAssembly.Memory;
  readonly #abi: RegoExports;
  readonly #policy: LoadedPolicy;
  #now = new Date(0);
  #data: Json | undefined;

  constructor(module: RegoModule) {
    this.#memory = new WebAssembly.Memory({ initial: module.pages, maximum: MOST_PAGES });
    const builtin = (id: number, _context: number, ...operands: number[]): number => this.#callBuiltin(id, operands);
    const env = {
      memory: this.#memory,
      opa_abort: (address: number): never => {
        const message = textAt(this.#memory, address);
        throw message.startsWith('opa_malloc') ? outOfMemory() : new Error(message);
      },
      opa_println: (): void => {},
      ...Object.fromEntries([0, 1, 2, 3, 4].map((arity) => [`opa_builtin${arity}`, builtin])),
    };
    const instance = new WebAssembly.Instance(module.compiled, { env });
    this.#module = module;
    this.#abi = instance.exports as unknown as RegoExports;
    this.#policy = new LoadedPolicy(instance as never, this.#memory, module.abiMinorVersion);
  }

  /** Wasm memory never shrinks, so an instance that has grown far beyond its data is not worth keeping. */
  get swollen(): boolean {
    return this.#memory.buffer.byteLength > (this.#policy.dataHeapPtr as number) + KEPT_GROWTH;
  }

  /** The entrypoint's value, if it has one. After a throw the instance is in no state to be used again. */
  evaluate(entrypoint: string, input: Json, data: Json, now: Date): Json | undefined {
    this.#now = now;
    // Comparing is much quicker than loading, and most requests see the same data as the last.
    if (!jsonEquals(data, this.#data)) this.#policy.setData(bufferOf(data));
    this.#data = data;
    const results = this.#policy.evaluate(bufferOf(input), entrypoint) as { result: Json }[];
    return results[0]?.result;
  }

  /** Gives the address of the result, or 0 when it is undefined. */
  #callBuiltin(id: number, addresses: number[]): number {
    const builtin = repairOf(id) ?? BUILTINS[this.#module.builtins.get(id) as HostBuiltinName];
    const texts = addresses.map((address) => textAt(this.#memory, this.#abi.opa_value_dump(address)));
    const operands = texts.map(lengthMeter()).map(readTerm);
    const result = callBuiltin(builtin, operands, { now: this.#now });
    if (result === undefined) return 0;
    const text = Buffer.from(writeTerm(result, JSON.stringify));
    const address = this.#abi.opa_malloc(text.length);
    new Uint8Array(this.#memory.buffer).set(text, address);
    const value = this.#abi.opa_value_parse(address, text.length);
    if (value === 0) throw new Error('a built-in gave what is not a Rego value');
    return value;
  }
}
