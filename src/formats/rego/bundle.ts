// The archive that `opa build` writes.
import { gunzipSync } from 'node:zlib';
import { parseTar } from 'nanotar';
import { InputError } from '../../documents/diagnostic.js';
import { isObject, parseJson, type JsonObject } from '../../documents/json.js';

const MOST_MEBIBYTES = 64;

export interface Bundle {
  module: Uint8Array;
  data: JsonObject;
  sources: { name: string; text: string }[];
}

function entriesOf(archive: Uint8Array): Map<string, Uint8Array> {
  try {
    const tar = new Uint8Array(gunzipSync(archive, { maxOutputLength: MOST_MEBIBYTES * 1024 * 1024 }));
    return new Map(parseTar(tar).flatMap(({ name, data }) => (data ? [[name.replace(/^\.?\//, ''), data]] : [])));
  } catch (error) {
    const tooLarge = (error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE';
    throw new InputError(
      tooLarge ? `the bundle unpacks to more than ${MOST_MEBIBYTES} MiB` : 'not a readable .tar.gz file',
    );
  }
}

function dataOf(text: string): JsonObject {
  try {
    const data = parseJson(text);
    if (isObject(data)) return data;
  } catch {
    // Reported below.
  }
  throw new InputError("the bundle's data.json is not a JSON object");
}

export function readBundle(archive: Uint8Array): Bundle {
  const entries = entriesOf(archive);
  const textOf = (name: string): string => new TextDecoder().decode(entries.get(name));
  const module = entries.get('policy.wasm');
  if (!module) throw new InputError('the bundle has no policy.wasm: build it with `opa build -t wasm -e PACKAGE/deny`');
  return {
    module: module.slice(),
    data: entries.has('data.json') ? dataOf(textOf('data.json')) : {},
    sources: [...entries.keys()].filter((name) => name.endsWith('.rego')).map((name) => ({ name, text: textOf(name) })),
  };
}
