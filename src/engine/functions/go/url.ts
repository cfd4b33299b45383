// URLs as Go's net/url reads them. Node's URL follows the browsers' standard, which accepts and normalises otherwise.
// Go works on bytes, so text here is latin1, one character a byte, and is decoded on the way out.
import { parseAddress } from './netip.js';
import { quote } from '../../../cel/go/strconv.js';

export interface Url {
  scheme: string;
  /** With the port. */
  host: string;
  escapedPath: string;
  query: string;
  /** As Go prints it. Two URLs are equal when this is. */
  text: string;
}

/** `message` says what is wrong without quoting the URL. `wording` is Go's, which does. */
class UrlError extends Error {
  constructor(
    message: string,
    readonly wording = message,
  ) {
    super(message);
  }
}

const MAX_LENGTH = 65_536;

const toBytes = (text: string): string => Buffer.from(text).toString('latin1');
const fromBytes = (bytes: string): string => Buffer.from(bytes, 'latin1').toString();

function refuse(cause: string, culprit?: string, place = ''): never {
  throw new UrlError(cause + place, culprit === undefined ? cause : `${cause} ${quote(fromBytes(culprit))}${place}`);
}

function cut(text: string, at: number): [string, string | undefined] {
  return at < 0 ? [text, undefined] : [text.slice(0, at), text.slice(at + 1)];
}

const BAD_ESCAPE = /%(?![\da-f]{2}).{0,2}/is;
const NOT_IN_HOST = /[^\w\-.~!$&'()*+,;=:[\]<>"\x80-\xff]/;

const decode = (text: string): string =>
  text.replace(/%(..)/g, (_, code: string) => String.fromCharCode(parseInt(code, 16)));
const encode = (text: string, reserved: RegExp): string =>
  text.replace(reserved, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`);

function unescape(text: string): string {
  const [bad] = BAD_ESCAPE.exec(text) ?? [];
  return bad === undefined ? decode(text) : refuse('invalid URL escape', bad);
}

/** A host may escape only `%` and bytes beyond ASCII. A zone may escape only `%`, a space and what needs no escape. */
function unescapeHost(text: string, isZone = false): string {
  for (const [piece] of text.matchAll(/%.{0,2}|[^%\w.-]/gs)) {
    if (!piece.startsWith('%')) {
      if (NOT_IN_HOST.test(piece)) refuse('invalid character', piece, ' in host name');
      continue;
    }
    const byte = unescape(piece);
    const allowed = isZone ? byte === ' ' || (byte < '\x80' && !NOT_IN_HOST.test(byte)) : byte >= '\x80';
    if (!allowed && byte !== '%') refuse('invalid URL escape', piece);
  }
  return decode(text);
}

function checkPort(colonAndPort: string): void {
  if (!/^(:\d*)?$/.test(colonAndPort)) refuse('invalid port', colonAndPort, ' after host');
}

function parseHost(host: string): string {
  const open = host.lastIndexOf('[');
  if (open < 0) {
    if (host.includes(':')) checkPort(host.slice(host.lastIndexOf(':')));
    return unescapeHost(host);
  }
  const close = host.lastIndexOf(']');
  if (close < 0) refuse("missing ']' in host");
  const port = host.slice(close + 1);
  checkPort(port);
  const [address = '', ...zoneParts] = host.slice(open + 1, close).split('%25');
  const bits = parseAddress(unescapeHost(address))?.bits;
  const zone = zoneParts.length > 0 ? `%${unescapeHost(zoneParts.join('%25'), true)}` : '';
  if (bits === undefined || zone === '%') refuse('invalid host');
  if (bits === 32) refuse('invalid IP-literal');
  return `[${address}${zone}]${port}`;
}

function parseAuthority(authority: string): { host: string; printed: string } {
  const at = authority.lastIndexOf('@');
  const host = parseHost(authority.slice(at + 1));
  if (at < 0) return { host, printed: host };
  const userinfo = authority.slice(0, at);
  if (/[^\w\-.:~!$&'()*+,;=%@]/.test(userinfo)) refuse('net/url: invalid userinfo');
  const parts = cut(userinfo, userinfo.indexOf(':')).filter((part) => part !== undefined);
  return { host, printed: `${parts.map((part) => encode(unescape(part), /[^\w\-.~$&+,;=]/g)).join(':')}@${host}` };
}

/** The escapes that the author chose stay, unless something that needs one lacks it. */
function escapePath(path: string): string {
  const plain = unescape(path);
  return /[^\w\-.~$&+,/:;=@!'()*[\]%]/.test(path) ? encode(plain, /[^\w\-.~$&+,/:;=@]/g) : path;
}

function escapeFragment(fragment: string): string {
  const plain = unescape(fragment);
  return /[^\w\-.~$&+,/:;=?@!'()*[\]%]/.test(fragment) ? encode(plain, /[^\w\-.~$&+,/:;=?@!()*]/g) : fragment;
}

/** In a request, `//a/b` is a path. Elsewhere `a` is its host. */
function parse(text: string, inRequest: boolean): Url {
  if (/[^ -~\x80-\xff]/.test(text)) refuse('net/url: invalid control character in URL');
  if (text === '') refuse('empty url');
  if (text === '*') return { scheme: '', host: '', escapedPath: text, query: '', text };
  if (text.startsWith(':')) refuse('missing protocol scheme');
  const prefix = /^[a-z][a-z\d+.-]*:/i.exec(text)?.[0].toLowerCase() ?? '';
  const [rest, query] = cut(text.slice(prefix.length), text.indexOf('?') - prefix.length);
  const url = (host: string, escapedPath: string, middle: string): Url => ({
    scheme: prefix.slice(0, -1),
    host: fromBytes(host),
    escapedPath,
    query: query ?? '',
    text: prefix + middle + (query === undefined ? '' : `?${query}`),
  });
  if (!rest.startsWith('/')) return prefix === '' ? refuse('invalid URI for request') : url('', '', rest);
  const hasAuthority = rest.startsWith('//') && (prefix !== '' || (!inRequest && !rest.startsWith('///')));
  if (!hasAuthority) return url('', escapePath(rest), escapePath(rest));
  const [authority, tail] = cut(rest.slice(2), rest.indexOf('/', 2) - 2);
  const { host, printed } = parseAuthority(authority);
  const path = tail === undefined ? '' : escapePath(`/${tail}`);
  return url(host, path, printed + path === '' ? '' : `//${printed}${path}`);
}

/** Why `text` is neither an absolute URL nor an absolute path, if it is not. */
export function requestUriError(text: string): UrlError | undefined {
  // Not a UrlError: to call it "no URL" would let it past `!isURL(x) || …`.
  if (text.length > MAX_LENGTH) throw new Error(`a URL may have ${MAX_LENGTH} characters`);
  try {
    parse(toBytes(text), true);
    return undefined;
  } catch (error) {
    if (error instanceof UrlError) return error;
    throw error;
  }
}

/** For text with no `requestUriError`. It may still throw a UrlError, since the fragment is now set apart. */
export function parseUrl(text: string): Url {
  const bytes = toBytes(text);
  const [main, fragment] = cut(bytes, bytes.indexOf('#'));
  const url = parse(main, false);
  return fragment ? { ...url, text: `${url.text}#${escapeFragment(fragment)}` } : url;
}

/** As in Go, a pair with a semicolon or a bad escape is dropped. */
export function parseQuery(query: string): Map<string, string[]> {
  const parameters = new Map<string, string[]>();
  for (const pair of query.split('&')) {
    if (pair === '' || pair.includes(';') || BAD_ESCAPE.test(pair)) continue;
    const [key = '', value = ''] = cut(pair, pair.indexOf('=')).map((part = '') =>
      fromBytes(decode(part.replaceAll('+', ' '))),
    );
    if (!parameters.get(key)?.push(value)) parameters.set(key, [value]);
  }
  return parameters;
}
