// Functions are declared as text, which costs nothing until an expression calls one.
import {
  AUTHORIZER,
  DURATION,
  DYN,
  listType,
  mapType,
  opaqueType,
  optionalType,
  RESOURCE_CHECK,
  TIMESTAMP,
  typeNamed,
  typeType,
  type CelType,
} from '../types.js';

/**
 * Each function's overloads, separated by `;`. `(string, int) -> bool` is a function and `string.(int) -> bool` a
 * method. One capital letter is a type variable. `… for T in int uint` repeats an overload for each type. A name
 * that is not known, such as `acme.Widget`, is an opaque type.
 */
export type Declarations = Readonly<Record<string, string>>;

export interface Overload {
  member: boolean;
  /** A method's receiver comes first. */
  parameters: CelType[];
  result: CelType;
}

const SHORT_NAMES: Readonly<Record<string, string>> = {
  timestamp: TIMESTAMP.name,
  duration: DURATION.name,
  URL: 'kubernetes.URL',
  IP: 'net.IP',
  CIDR: 'net.CIDR',
  Quantity: 'kubernetes.Quantity',
  Semver: 'kubernetes.Semver',
  Format: 'kubernetes.NamedFormat',
  Authorizer: AUTHORIZER.name,
  PathCheck: 'kubernetes.authorization.PathCheck',
  GroupCheck: 'kubernetes.authorization.GroupCheck',
  ResourceCheck: RESOURCE_CHECK.name,
  Decision: 'kubernetes.authorization.Decision',
};

/** Joins tables. A function that is in several gets the overloads of all. */
export function declare(...tables: Declarations[]): Declarations {
  const joined: Record<string, string> = {};
  for (const table of tables) {
    for (const name in table)
      joined[name] = Object.hasOwn(joined, name) ? `${joined[name]}; ${table[name]}` : `${table[name]}`;
  }
  return joined;
}

const parsed = new Map<string, Overload[]>();

export function overloadsOf(functions: Declarations, name: string): Overload[] | undefined {
  const text = Object.hasOwn(functions, name) ? functions[name] : undefined;
  if (text === undefined) return undefined;
  if (!parsed.has(text)) parsed.set(text, text.split(';').flatMap(expand).map(parseOverload));
  return parsed.get(text);
}

function expand(text: string): string[] {
  const [signature = '', variable, types] = text.split(/ for ([A-Z]) in /);
  return (
    types
      ?.trim()
      .split(' ')
      .map((type) => signature.replace(new RegExp(`\\b${variable}\\b`, 'g'), type)) ?? [text]
  );
}

function parseOverload(text: string): Overload {
  const tokens = text.match(/\w+(?:\.\w+)*|[().]/g) ?? [];
  const readList = (): CelType[] => {
    const types: CelType[] = [];
    tokens.shift();
    while (tokens[0] !== ')') types.push(readType());
    tokens.shift();
    return types;
  };
  const readType = (): CelType => {
    const name = tokens.shift();
    if (name === undefined) throw new Error(`malformed signature: ${text}`);
    return namedType(name, tokens[0] === '(' ? readList() : []);
  };
  const member = tokens[0] !== '(';
  const receiver = member ? [readType()] : [];
  if (member) tokens.shift();
  return { member, parameters: [...receiver, ...readList()], result: readType() };
}

function namedType(name: string, [first = DYN, second = DYN]: readonly CelType[]): CelType {
  if (name === 'dyn') return DYN;
  if (name === 'list') return listType(first);
  if (name === 'map') return mapType(first, second);
  if (name === 'optional') return optionalType(first);
  if (name === 'type') return typeType(first);
  if (name.length === 1) return { kind: 'variable', name, parameters: [] };
  const whole = SHORT_NAMES[name] ?? name;
  return typeNamed(whole) ?? opaqueType(whole);
}
