// `format.dns1123Label().validate(text)` and its kin.
import { quote } from '../../cel/go/strconv.js';
import { parseDate } from '../../cel/go/time.js';
import { requestUriError } from './go/url.js';
import {
  asPrefix,
  dns1035Label,
  dns1123Label,
  dns1123Subdomain,
  labelValue,
  qualifiedName,
} from '../../kubernetes/names.js';
import { opaque, overload, string } from './overloads.js';
import { Opaque, Optional, type HostLibrary } from './values.js';

const FORMAT = 'kubernetes.NamedFormat';

const unless = (valid: boolean, complaint: string): string[] => (valid ? [] : [complaint]);

function uri(text: string): string[] {
  const error = requestUriError(text);
  return error ? [`parse ${quote(text)}: ${error.wording}`] : [];
}

const isUuid = (text: string): boolean => /^[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}$/i.test(text);
const isBase64 = (text: string): boolean => text.length % 4 === 0 && /^[A-Za-z\d+/]+={0,2}$/.test(text);

/** OpenAPI's check, which is looser than `timestamp()`: any case, any decimal mark, and nothing read past a second T. */
function isDateTime(text: string): boolean {
  const [date = '', time = ''] = text.toLowerCase().split('t', 2);
  return parseDate(date) !== undefined && /^([01]\d|2[0-3])(:[0-5]\d){2}([^\n]\d+)?(z|[+-]\d\d:\d\d)$/u.test(time);
}

const formats = new Map<string, (text: string) => string[]>([
  ['dns1123Label', dns1123Label],
  ['dns1123Subdomain', dns1123Subdomain],
  ['dns1035Label', dns1035Label],
  ['dns1123LabelPrefix', asPrefix(dns1123Label)],
  ['dns1123SubdomainPrefix', asPrefix(dns1123Subdomain)],
  ['dns1035LabelPrefix', asPrefix(dns1035Label)],
  ['qualifiedName', qualifiedName],
  ['labelValue', labelValue],
  ['uri', uri],
  ['uuid', (text) => unless(isUuid(text), 'does not match the UUID format')],
  ['byte', (text) => unless(isBase64(text), 'invalid base64')],
  ['date', (text) => unless(parseDate(text) !== undefined, 'invalid date')],
  ['datetime', (text) => unless(isDateTime(text), 'invalid datetime')],
]);

const format = opaque(FORMAT, ({ identity }) => formats.get(identity));

export const namedFormats: HostLibrary = {
  ...Object.fromEntries(
    [...formats.keys()].map((name) => [`format.${name}`, overload([], () => new Opaque(FORMAT, name))]),
  ),
  'format.named': overload([string], (name) => new Optional(formats.has(name) ? new Opaque(FORMAT, name) : undefined)),
  validate: overload([format, string], (check, text) => {
    const complaints = check(text);
    return new Optional(complaints.length > 0 ? complaints : undefined);
  }),
};
