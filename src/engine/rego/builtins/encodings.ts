import { createHash, createHmac } from 'node:crypto';
import { compose } from '../../../documents/compose.js';
import { toYaml } from '../../../documents/print.js';
import { Source, Unreadable } from '../../../documents/source.js';
import { splitSections } from '../../../documents/split.js';
import { jsonOfTerm, termOfJson, type Term } from '../terms.js';
import { BadOperand, stringOf, type Builtin } from './builtin.js';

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

/** The first document, or undefined if it is not YAML. OPA reads YAML with the library that kubectl uses. */
function readYaml(text: string): Term | undefined {
  const [section] = splitSections(text);
  if (section?.error) return undefined;
  try {
    return termOfJson((section && compose(new Source('', text), section, { added: 0 })?.root.value) ?? null);
  } catch (error) {
    if (error instanceof Unreadable) return undefined;
    throw error;
  }
}

export const encodingBuiltins = {
  'base64url.encode_no_pad': ([text]) => Buffer.from(stringOf(text)).toString('base64url'),
  'hex.encode': ([text]) => Buffer.from(stringOf(text)).toString('hex'),
  'hex.decode': ([text]) => {
    const digits = stringOf(text);
    return digits.length % 2 === 0 && !/[^\da-f]/i.test(digits) ? textOf(Buffer.from(digits, 'hex')) : undefined;
  },
  'urlquery.encode': ([text]) =>
    encodeURIComponent(stringOf(text))
      .replace(/[!'()*]/g, percentEncoded)
      .replaceAll('%20', '+'),
  'urlquery.decode': ([text]) => {
    if (/%(?![\da-f]{2})/i.test(stringOf(text))) throw new BadOperand();
    return decodeURIComponent(stringOf(text).replaceAll('+', ' '));
  },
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
  'yaml.marshal': ([value = null]) => toYaml(jsonOfTerm(value)),
} satisfies Record<string, Builtin>;
