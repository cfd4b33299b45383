// Kubernetes' rules for names and labels. Each gives its complaints in the API server's words, which policies pass on.

type NameRule = (text: string) => string[];

const LABEL = '[a-z0-9]([-a-z0-9]*[a-z0-9])?';
const SUBDOMAIN = `${LABEL}(\\.${LABEL})*`;
const NAME_PART = '([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]';
const ALPHANUMERIC_ENDS = 'must start and end with an alphanumeric character';
const NAME_CHARACTERS = `alphanumeric characters, '-', '_' or '.', and ${ALPHANUMERIC_ENDS}`;

const conforms = (text: string, pattern: string): boolean => new RegExp(`^${pattern}$`).test(text);

function explain(rule: string, pattern: string, examples: string[]): string {
  const shown = examples.map((example) => `'${example}', `).join(' or ');
  return `${rule} (e.g. ${shown}regex used for validation is '${pattern}')`;
}

function nameRule(maxBytes: number, pattern: string, rule: string, examples: string[]): NameRule {
  return (text) => [
    ...(Buffer.byteLength(text) > maxBytes ? [`must be no more than ${maxBytes} characters`] : []),
    ...(conforms(text, pattern) ? [] : [explain(rule, pattern, examples)]),
  ];
}

export const dns1123Subdomain = nameRule(
  253,
  SUBDOMAIN,
  `a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '-' or '.', and ${ALPHANUMERIC_ENDS}`,
  ['example.com'],
);

const plainLabel = nameRule(
  63,
  LABEL,
  `a lowercase RFC 1123 label must consist of lower case alphanumeric characters or '-', and ${ALPHANUMERIC_ENDS}`,
  ['my-name', '123-abc'],
);

export function dns1123Label(text: string): string[] {
  const complaints = plainLabel(text);
  return text.includes('.') && conforms(text, SUBDOMAIN) ? complaints.with(-1, 'must not contain dots') : complaints;
}

export const dns1035Label = nameRule(
  63,
  '[a-z]([-a-z0-9]*[a-z0-9])?',
  "a DNS-1035 label must consist of lower case alphanumeric characters or '-', start with an alphabetic character, " +
    'and end with an alphanumeric character',
  ['my-name', 'abc-123'],
);

export const labelValue = nameRule(
  63,
  `(${NAME_PART})?`,
  `a valid label must be an empty string or consist of ${NAME_CHARACTERS}`,
  ['MyValue', 'my_value', '12345'],
);

const NAME_EXAMPLES = ['MyName', 'my.name', '123-abc'];
const namePart = nameRule(63, NAME_PART, `must consist of ${NAME_CHARACTERS}`, NAME_EXAMPLES);

export function qualifiedName(text: string): string[] {
  const parts = text.split('/', 3);
  if (parts.length > 2) {
    const rule = explain(`a qualified name must consist of ${NAME_CHARACTERS}`, NAME_PART, NAME_EXAMPLES);
    return [`${rule} with an optional DNS subdomain prefix and '/' (e.g. 'example.com/MyName')`];
  }
  const [name = '', prefix] = parts.reverse();
  const ofPrefix = prefix === undefined ? [] : prefix === '' ? ['must be non-empty'] : dns1123Subdomain(prefix);
  const ofName = [...(name === '' ? ['must be non-empty'] : []), ...namePart(name)];
  return [...ofPrefix.map((fault) => `prefix part ${fault}`), ...ofName.map((fault) => `name part ${fault}`)];
}

/** The rule for a `generateName`. Kubernetes puts one letter in place of a final dash and of the byte before it. */
export function asPrefix(rule: NameRule): NameRule {
  return (text) => {
    if (text.length < 2 || !text.endsWith('-')) return rule(text);
    return rule(
      `${Buffer.from(text)
        .subarray(0, -2)
        .toString('latin1')
        .replace(/[^ -~]/g, '?')}a`,
    );
  };
}
