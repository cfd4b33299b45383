// A module running in opa-wasm, and the bridge to the host functions.
import { PAGE_SIZE } from '../compiler/binary.js';
import { CLOCK, CURRENT_RULE, Clock, Entrypoint } from '../compiler/layout.js';
import { CLOCK_FUNCTION, HOST_FUNCTION_PREFIX, type Manifest } from '../compiler/manifest.js';
import { InputError, messageOf } from '../documents/diagnostic.js';
import type { Phase } from '../formats/rules.js';
import { hostFunction } from './functions/index.js';
import { typeName, type HostFunction, type Value } from './functions/values.js';
import { canReclaim, reclaim } from './garbage.js';
import { OUT_OF_TIME, type Inquiry } from './inquiry.js';
import { LARGEST_MEMORY_BYTES } from './limits.js';
import { loadPolicySync, type LoadedPolicy } from './opa-wasm.js';
import { decode, encode, encodeError, type Encoded } from './wire.js';

/** See wasm/rules/options.ts. */
export interface RunOptions {
  fromRule?: number;
  toRule?: number;
  subject?: number;
  resumed?: boolean;
  trace?: boolean;
  asOld?: boolean;
  authorless?: boolean;
}

/** The request's uid, then the events. */
export type RawResult = [string | null, ...[number, number, ...Encoded[]][]];

export class Trap extends Error {
  constructor(
    cause: unknown,
    /** The rule that was running, or -1. */
    readonly rule: number,
  ) {
    // The runtime traps only when memory runs out. A full stack is a RangeError.
    super(/stack/.test(messageOf(cause)) ? 'nesting limit exceeded' : 'memory limit exceeded', { cause });
  }
}

const FIRST_ARENA_PAGES = 4;
/** Wasm memory never shrinks, so an instance that has grown by this much is replaced. */
const SWOLLEN_BYTES = 8 * 1024 * 1024;
/** Until then it serves on: a run of large requests must not leave a pile of instances for the collector. */
const RETIREMENT_DELAY_MS = 1000;
/** Where garbage can be collected at once, the next request does not have to share the process with this much. */
const BURDENSOME_BYTES = 64 * 1024 * 1024;

export class Instance {
  private readonly builtins: Record<string, (args: Encoded) => unknown> = {};
  private policy: LoadedPolicy | undefined;
  private retiring = false;
  private inquiry: Inquiry | undefined;

  constructor(
    private readonly module: WebAssembly.Module,
    private readonly manifest: Manifest,
  ) {
    for (const name of manifest.hostFunctions) {
      const implementation = hostFunction(name);
      if (!implementation && manifest.requiredHostFunctions.includes(name)) {
        throw new InputError(`the module needs the function \`${name}\`, which this release does not have`);
      }
      this.builtins[HOST_FUNCTION_PREFIX + name] = (args) => this.callHost(name, implementation, args);
    }
    this.builtins[HOST_FUNCTION_PREFIX + CLOCK_FUNCTION] = () => {
      if (this.policy) setClock(this.policy, this.inquiry?.mustStop() ? Clock.Late : Clock.InTime);
    };
    this.policy = this.instantiate();
  }

  get memoryBytes(): number {
    return this.policy?.mem.buffer.byteLength ?? 0;
  }

  /** The number of the rule that is running or was last, or -1. */
  get currentRule(): number {
    return this.policy ? new DataView(this.policy.mem.buffer).getInt32(CURRENT_RULE, true) : -1;
  }

  run(phase: Phase, input: ArrayBuffer, inquiry: Inquiry, options?: RunOptions): RawResult {
    const policy = (this.policy ??= this.instantiate());
    this.inquiry = inquiry;
    try {
      if (options) policy.setData(options);
      return (policy.evaluate(input, Entrypoint[phase]) as [{ result: RawResult }])[0].result;
    } catch (error) {
      this.retire();
      throw new Trap(error, this.currentRule);
    } finally {
      this.inquiry = undefined;
      if (options) policy.setData({});
      if (this.memoryBytes > this.manifest.memoryPages * PAGE_SIZE + SWOLLEN_BYTES) this.retire();
    }
  }

  private instantiate(): LoadedPolicy {
    const { memoryPages } = this.manifest;
    const memory = {
      initial: memoryPages + FIRST_ARENA_PAGES,
      maximum: memoryPages + LARGEST_MEMORY_BYTES / PAGE_SIZE,
    };
    const policy = loadPolicySync(this.module, memory, this.builtins);
    setClock(policy, Clock.InTime);
    return policy;
  }

  private retire(): void {
    if (canReclaim() && this.memoryBytes > BURDENSOME_BYTES) setImmediate(() => this.drop());
    if (this.retiring) return;
    this.retiring = true;
    setTimeout(() => {
      this.retiring = false;
      this.drop();
    }, RETIREMENT_DELAY_MS).unref();
  }

  private drop(): void {
    if (!this.policy) return;
    this.policy = undefined;
    reclaim();
  }

  private callHost(name: string, implementation: HostFunction | undefined, encodedArgs: Encoded): Encoded {
    const inquiry = this.inquiry as Inquiry;
    if (inquiry.mustStop()) return encodeError(OUT_OF_TIME);
    try {
      const args = decode(encodedArgs) as Value[];
      const result = implementation?.(args, inquiry);
      return result === undefined ? encodeError(noOverload(name, args)) : encode(result);
    } catch (error) {
      return encodeError(messageOf(error));
    }
  }
}

function setClock({ mem }: LoadedPolicy, clock: Clock): void {
  new DataView(mem.buffer).setInt32(CLOCK, clock, true);
}

function noOverload(name: string, args: readonly Value[]): string {
  return `no such overload: ${name.replace(/^[_@]|_$/g, '')} on (${args.map(typeName).join(', ')})`;
}
