// Data inside a string: JSON, YAML and gzip, as Go's libraries treat them.
import { compose } from '../../documents/reading/compose.js';
import { isObject, type Json } from '../../documents/json.js';
import { MAX_ALIAS_EXPANSION } from '../../documents/limits.js';
import { Source, Unreadable } from '../../documents/reading/source.js';
import { splitSections } from '../../documents/reading/split.js';
import { sortedJson } from './encoding.js';
import { anything, bytes, fail, overload, string } from './overloads.js';
import { toJson, type HostLibrary, type Value } from './values.js';

/** The most that an object in etcd can hold, twice over. It bounds what one call parses or inflates. */
const MAX_BYTES = 3 * 2 ** 20;
/** Time and memory grow with the values, each of which follows a separator. */
const MAX_SEPARATORS = 200_000;
const MAX_DEPTH = 100;

const zlib = () => process.getBuiltinModule('node:zlib');

/** Go decodes every number as a double. */
export function withDoubles(json: Json, depth = 0): Value {
  if (depth > MAX_DEPTH) fail(`the data is nested more than ${MAX_DEPTH} deep`);
  if (Array.isArray(json)) return json.map((item) => withDoubles(item, depth + 1));
  if (!isObject(json)) return typeof json === 'bigint' ? Number(json) : json;
  return new Map(Object.entries(json).map(([key, item]) => [key, withDoubles(item, depth + 1)]));
}

function hasTooManySeparators(text: string): boolean {
  const separator = /[,:[{]|[-?]\s|---/g;
  let count = 0;
  while (count <= MAX_SEPARATORS && separator.test(text)) count++;
  return count > MAX_SEPARATORS;
}

/** A parser's own message would quote the text, which may come from a Secret. */
function parsed(format: string, text: string, parse: (text: string) => Json): Value {
  if (text.length > MAX_BYTES) fail(`the ${format} is longer than ${MAX_BYTES} characters`);
  if (hasTooManySeparators(text)) fail(`the ${format} has more than ${MAX_SEPARATORS} separators`);
  try {
    return withDoubles(parse(text));
  } catch (error) {
    if (error instanceof SyntaxError || error instanceof Unreadable) fail(`the text is not valid ${format}`);
    throw error;
  }
}

function firstYamlDocument(text: string): Json {
  const source = new Source('', text);
  for (const section of splitSections(text)) {
    if (section.error) throw new Unreadable(section.error.offset, section.error.message);
    // Of what aliases may add to a file, only MAX_BYTES is left.
    const tree = compose(source, section, { added: MAX_ALIAS_EXPANSION - MAX_BYTES });
    if (tree) return tree.root.value;
  }
  return null;
}

function decompress(data: Uint8Array): string {
  try {
    return zlib().gunzipSync(data, { maxOutputLength: MAX_BYTES }).toString();
  } catch {
    return fail(`the data is not gzip, or inflates to more than ${MAX_BYTES} bytes`);
  }
}

const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** As Go writes it: with sorted keys, and safe inside HTML. */
export const goJson = (json: Json): string => sortedJson(json).replace(/[<>&\u2028\u2029]/g, escaped);

export const embedded: HostLibrary = {
  'json.marshal': overload([anything], (value) => goJson(toJson(value))),
  'json.unmarshal': overload([string], (text) => parsed('JSON', text, JSON.parse)),
  'yaml.parse': overload([string], (text) => parsed('YAML', text, firstYamlDocument)),
  'gzip.compress': overload([string], (text) => zlib().gzipSync(text)),
  'gzip.decompress': overload([bytes], decompress),
};
