// Written cases: each library's parser on every text in texts.js, and then single expressions.
import { readFileSync } from 'node:fs';
import { cases } from '../../conformance/cases.js';
import { exceptionFor } from '../../conformance/exceptions.js';
import { literal, texts } from './texts.js';

const over = (kind, ...templates) =>
  texts[kind].flatMap((text) => templates.map((template) => template.replaceAll('§', () => `[${literal(text)}][0]`)));
const validators = (...names) => `[${names.map((name) => `format.${name}().validate(§)`).join(', ')}]`;

const lines = readFileSync(new URL('edges.cel', import.meta.url), 'utf8').split('\n');

export const edges = [
  ...over('number', 'int(§)', 'uint(§)', 'double(§)', 'bool(§)'),
  ...over('quantity', 'isQuantity(§) ? [quantity(§)] : []'),
  ...over('duration', "[duration(§)].map(d, '%s'.format([[d, int(d), d.getHours(), d.getMinutes(), d.getSeconds()]]))"),
  ...over('timestamp', "[timestamp(§)].map(t, '%s'.format([[t, int(t), t.getDayOfYear(), t.getMilliseconds()]]))"),
  ...over('timestamp', validators('date', 'datetime')),
  ...over('zone', '[0, 1710064799, 1710064800].map(s, timestamp(s).getHours(§) * 100 + timestamp(s).getMinutes(§))'),
  ...over(
    'ip',
    "isIP(§) ? [ip(§)].map(a, '%s'.format([[string(a), ip.isCanonical(§), a.family(), a.isUnspecified(), a.isLoopback(), " +
      'a.isLinkLocalMulticast(), a.isLinkLocalUnicast(), a.isGlobalUnicast()]])) : []',
  ),
  ...over('cidr', 'isCIDR(§) ? [cidr(§), cidr(§).masked()] : []'),
  ...over('url', 'isURL(§) ? [url(§)] : []', validators('uri')),
  ...over('semver', 'isSemver(§) ? [semver(§)] : []', 'isSemver(§, true) ? [semver(§, true)] : []'),
  ...over(
    'name',
    validators('dns1123Label', 'dns1123Subdomain', 'dns1035Label', 'qualifiedName', 'labelValue', 'uuid', 'byte'),
    validators('dns1123LabelPrefix', 'dns1123SubdomainPrefix', 'dns1035LabelPrefix'),
  ),
  ...over('pattern', "['baaab web.example/1 é🌍\\nb', ''].map(s, s.findAll(§) + [s.find(§), string(s.matches(§))])"),
  // A pattern that is a literal is matched inside the module, and not by the host.
  ...texts.pattern.map((pattern) => `[${texts.text.map(literal).join(', ')}].map(s, s.matches(${literal(pattern)}))`),
  ...over('text', "[strings.quote(§), §.trim(), §.lowerAscii(), '%s %x'.format([[§], §])] + §.split('')"),
  ...lines.filter((line) => line !== '' && !line.startsWith('//')),
];

function withBindings({ expr, bindings = {} }) {
  const source = ({ stringValue, objectValue }) =>
    objectValue ? `duration('${objectValue.value}')` : literal(stringValue);
  return Object.entries(bindings).reduce(
    (body, [name, { value }]) => `[${source(value)}].map(${name}, ${body})[0]`,
    expr,
  );
}

/** The conformance cases that leave the count because Kubernetes is said to differ from the specification. */
export const departures = cases.filter((one) => exceptionFor(one)?.status === 'differs').map(withBindings);
