import { createHash, createHmac } from 'node:crypto';
import { isObject, parseJson, type Json, type JsonObject } from '../../../documents/json.js';
import { toYaml } from '../../../documents/print.js';
import { goJson } from '../../functions/embedded.js';
import { checkLength, checkMarks, lengthMeter } from '../limits.js';
import { jsonOfTerm, ObjectTerm, termOfJson, type Term } from '../terms.js';
import { BadOperand, entriesOf, itemsOf, parsing, stringOf, type Builtin } from './builtin.js';
import { readYaml } from './yaml.js';

const digest =
  (algorithm: string): Builtin =>
  ([text]) =>
    createHash(algorithm).update(stringOf(text)).digest('hex');

const keyedDigest =
  (algorithm: string): Builtin =>
  ([text, key]) =>
    createHmac(algorithm, stringOf(key)).update(stringOf(text)).digest('hex');

const percentEncoded = (character: string): string => `%${character.charCodeAt(0).toString(16).toUpperCase()}`;

/** Throws for bytes that are not UTF-8, which a JavaScript string cannot hold. */
const textOf = (bytes: Buffer): string => new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);

/** How many spaces YAML puts before a value's lines, which in a deep one is most of its text. */
function indentationOf(json: Json, depth = 0): number {
  if (typeof json === 'string') return 2 * depth * json.split('\n').length;
  const parts = typeof json === 'object' && json !== null ? Object.values(json) : [];
  return parts.reduce((sum: number, part) => sum + indentationOf(part, depth + 1), 2 * depth);
}

const escapeQuery = (text: Term | undefined): string =>
  encodeURIComponent(stringOf(text))
    .replace(/[!'()*]/g, percentEncoded)
    .replaceAll('%20', '+');

function unescapeQuery(text: string): string {
  if (/%(?![\da-f]{2})/i.test(text)) throw new BadOperand();
  return decodeURIComponent(text.replaceAll('+', ' '));
}

/** Padding may be left out, but not cut short. */
const isBase64Url = (text: string): boolean =>
  /^[\w-]*={0,2}$/.test(text) && (text.endsWith('=') ? text.length % 4 === 0 : text.length % 4 !== 1);

/** The header, the claims and the signature, which is not verified. */
function decodeToken(token: string): Term {
  const parts = token.split('.', 4);
  if (parts.length !== 3 || !parts.every(isBase64Url)) throw new BadOperand();
  const [header, claims, signature] = parts.map((part) => Buffer.from(part, 'base64url'));
  const objectIn = (part?: Buffer): JsonObject => {
    const text = String(part);
    checkMarks(text, /[,[{]/g);
    const value = parsing(() => parseJson(text));
    if (!isObject(value)) throw new BadOperand();
    return value;
  };
  const settings = objectIn(header);
  if (settings.enc !== undefined) throw new BadOperand();
  if (settings.cty === 'JWT') return decodeToken(String(claims).replace(/^"|"$/g, ''));
  return termOfJson([settings, objectIn(claims), signature?.toString('hex') ?? '']);
}

function marshal(value: Term, options: Map<Term, Term>): string {
  const { pretty = options.size > 0, indent = '\t', prefix = '', ...unknown } = Object.fromEntries(options);
  if (typeof pretty !== 'boolean' || Object.keys(unknown).length > 0) throw new BadOperand();
  const [step, start] = [stringOf(indent), stringOf(prefix)];
  const compact = goJson(jsonOfTerm(value));
  if (!pretty) return compact;
  let depth = 0;
  const metered = lengthMeter();
  const newLine = (): string => metered(`\n${start}${step.repeat(depth)}`);
  const spaced = compact.replace(/"(?:[^"\\]|\\.)*"|\[\]|\{\}|[[\]{},:]/g, (token) => {
    if (token.length > 1) return token;
    if (token === ':') return ': ';
    depth += Number('[{'.includes(token)) - Number(']}'.includes(token));
    return ']}'.includes(token) ? newLine() + token : token + newLine();
  });
  return start + spaced;
}

export const encodingBuiltins = {
  'base64url.encode_no_pad': ([text]) => Buffer.from(stringOf(text)).toString('base64url'),
  'hex.encode': ([text]) => Buffer.from(stringOf(text)).toString('hex'),
  'hex.decode': ([text]) => {
    const digits = stringOf(text);
    return digits.length % 2 === 0 && !/[^\da-f]/i.test(digits) ? textOf(Buffer.from(digits, 'hex')) : undefined;
  },
  'urlquery.encode': ([text]) => escapeQuery(text),
  'urlquery.decode': ([text]) => unescapeQuery(stringOf(text)),
  'urlquery.encode_object': ([object]) => {
    const metered = lengthMeter();
    return entriesOf(object)
      .flatMap(([key, value]) =>
        (typeof value === 'string' ? [value] : itemsOf(value)).map((one) =>
          metered(`${escapeQuery(key)}=${escapeQuery(one)}`),
        ),
      )
      .join('&');
  },
  'urlquery.decode_object': ([query]) => {
    checkMarks(stringOf(query), /&/g);
    const values = new Map<string, string[]>();
    for (const pair of stringOf(query).split('&').filter(Boolean)) {
      if (pair.includes(';')) return undefined;
      const [key = '', value = ''] = pair.split(/=(.*)/s).map(unescapeQuery);
      values
        .set(key, values.get(key) ?? [])
        .get(key)
        ?.push(value);
    }
    return new ObjectTerm([...values]);
  },
  'io.jwt.decode': ([token]) => decodeToken(stringOf(token)),
  'json.marshal_with_options': ([value = null, options]) => marshal(value, new Map(entriesOf(options))),
  'crypto.md5': digest('md5'),
  'crypto.sha1': digest('sha1'),
  'crypto.sha256': digest('sha256'),
  'crypto.hmac.md5': keyedDigest('md5'),
  'crypto.hmac.sha1': keyedDigest('sha1'),
  'crypto.hmac.sha256': keyedDigest('sha256'),
  'crypto.hmac.sha512': keyedDigest('sha512'),
  'crypto.hmac.equal': ([left, right]) => stringOf(left) === stringOf(right),
  'yaml.is_valid': ([text]) => typeof text === 'string' && readYaml(text) !== undefined,
  'yaml.unmarshal': ([text]) => readYaml(stringOf(text)),
  'yaml.marshal': ([value = null]) => {
    const json = jsonOfTerm(value);
    checkLength(indentationOf(json));
    return toYaml(json);
  },
} satisfies Record<string, Builtin>;
