// What a module made by `opa build -t wasm` offers and needs.
import { InputError } from '../../documents/diagnostic.js';

/** The built-ins that OPA's compiler leaves to the host and that the runner supplies. */
export const HOST_BUILTINS = [
  'base64url.encode_no_pad',
  'crypto.hmac.equal',
  'crypto.hmac.md5',
  'crypto.hmac.sha1',
  'crypto.hmac.sha256',
  'crypto.hmac.sha512',
  'crypto.md5',
  'crypto.sha1',
  'crypto.sha256',
  'glob.quote_meta',
  'hex.decode',
  'hex.encode',
  'indexof_n',
  'io.jwt.decode',
  'json.marshal_with_options',
  'json.patch',
  'net.cidr_contains_matches',
  'net.cidr_is_valid',
  'numbers.range_step',
  'object.subset',
  'regex.find_n',
  'regex.replace',
  'regex.split',
  'regex.template_match',
  'semver.compare',
  'semver.is_valid',
  'sprintf',
  'strings.any_prefix_match',
  'strings.any_suffix_match',
  'strings.count',
  'time.add_date',
  'time.clock',
  'time.date',
  'time.diff',
  'time.format',
  'time.now_ns',
  'time.parse_duration_ns',
  'time.parse_ns',
  'time.parse_rfc3339_ns',
  'time.weekday',
  'trace',
  'units.parse',
  'units.parse_bytes',
  'urlquery.decode',
  'urlquery.decode_object',
  'urlquery.encode',
  'urlquery.encode_object',
  'yaml.is_valid',
  'yaml.marshal',
  'yaml.unmarshal',
] as const;
export type HostBuiltinName = (typeof HOST_BUILTINS)[number];

/** The exports of OPA's Wasm ABI that are called directly. Every number is an address or a length. */
export interface RegoExports {
  opa_wasm_abi_version?: WebAssembly.Global;
  opa_wasm_abi_minor_version?: WebAssembly.Global;
  builtins(): number;
  entrypoints(): number;
  opa_malloc(size: number): number;
  opa_json_dump(value: number): number;
  opa_value_dump(value: number): number;
  opa_value_parse(text: number, length: number): number;
}

export interface RegoModule {
  compiled: WebAssembly.Module;
  abiMinorVersion: number;
  /** Enough memory to start with. */
  pages: number;
  /** As it is once the module has started. */
  memory: WebAssembly.Memory;
  /** The names of the built-ins that it leaves to the host, by the number with which it calls them. */
  builtins: Map<number, string>;
  entrypoints: string[];
}

/** The first version of the ABI with `opa_eval`, from OPA 0.31. */
const OLDEST_MINOR_VERSION = 2;
/** 128 MiB, in Wasm's pages. */
export const MOST_PAGES = 2048;

const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** The zero-terminated text at an address. */
export function textAt(memory: WebAssembly.Memory, address: number): string {
  const bytes = Buffer.from(memory.buffer, address);
  return utf8.decode(bytes.subarray(0, bytes.indexOf(0)));
}

/** JavaScript cannot ask how much memory a module's constants need, only try. */
function start(
  compiled: WebAssembly.Module,
  pages = 4,
): { abi: RegoExports; memory: WebAssembly.Memory; pages: number } {
  const unreachable = (): never => {
    throw new Error('it calls the host while it starts');
  };
  const env = Object.fromEntries(WebAssembly.Module.imports(compiled).map(({ name }) => [name, unreachable]));
  const memory = new WebAssembly.Memory({ initial: pages });
  try {
    const { exports } = new WebAssembly.Instance(compiled, { env: { ...env, memory } });
    return { abi: exports as unknown as RegoExports, memory, pages };
  } catch (error) {
    if (error instanceof WebAssembly.LinkError && pages < MOST_PAGES) return start(compiled, pages * 4);
    throw error;
  }
}

export function readModule(bytes: Uint8Array): RegoModule {
  try {
    const compiled = new WebAssembly.Module(bytes as BufferSource);
    const { abi, memory, pages } = start(compiled);
    const abiMinorVersion = Number(abi.opa_wasm_abi_minor_version?.value ?? 0);
    if (abi.opa_wasm_abi_version?.value !== 1 || abiMinorVersion < OLDEST_MINOR_VERSION) {
      throw new Error(`it does not speak version 1.${OLDEST_MINOR_VERSION} or later of OPA's ABI`);
    }
    const table = (value: number): [string, number][] =>
      Object.entries(JSON.parse(textAt(memory, abi.opa_json_dump(value))) as Record<string, number>);
    return {
      compiled,
      abiMinorVersion,
      pages,
      memory,
      builtins: new Map(table(abi.builtins()).map(([name, id]) => [id, name])),
      entrypoints: table(abi.entrypoints()).map(([name]) => name),
    };
  } catch (error) {
    throw new InputError(`not a module made by \`opa build -t wasm\`: ${(error as Error).message}`);
  }
}

export function missingBuiltins({ builtins }: RegoModule): string[] {
  return [...builtins.values()].filter((name) => !(HOST_BUILTINS as readonly string[]).includes(name)).sort();
}

export function refusalOfBuiltin(name: string): string {
  const reason = /^(http\.send|net\.lookup_ip_addr)$/.test(name)
    ? 'a policy cannot reach the network'
    : 'Wasm does not have it, and Tollgate does not supply it';
  return `the Rego built-in \`${name}\` is not supported: ${reason}`;
}
