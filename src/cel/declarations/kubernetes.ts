// The environment of Kubernetes 1.34: the extensions of cel-go that it enables, and its own libraries.
import { declare, type Declarations } from './signature.js';
import { ORDERED_TYPES, standardFunctions } from './standard.js';

const strings: Declarations = {
  charAt: 'string.(int) -> string',
  indexOf: 'string.(string) -> int; string.(string, int) -> int',
  lastIndexOf: 'string.(string) -> int; string.(string, int) -> int',
  lowerAscii: 'string.() -> string',
  upperAscii: 'string.() -> string',
  replace: 'string.(string, string) -> string; string.(string, string, int) -> string',
  split: 'string.(string) -> list(string); string.(string, int) -> list(string)',
  substring: 'string.(int) -> string; string.(int, int) -> string',
  trim: 'string.() -> string',
  join: 'list(string).() -> string; list(string).(string) -> string',
  format: 'string.(list(dyn)) -> string',
  'strings.quote': '(string) -> string',
  find: 'string.(string) -> string',
  findAll: 'string.(string) -> list(string); string.(string, int) -> list(string)',
};

const lists: Declarations = {
  isSorted: `list(T).() -> bool for T in ${ORDERED_TYPES}`,
  sum: 'list(T).() -> T for T in int uint double duration',
  min: `list(T).() -> T for T in ${ORDERED_TYPES}`,
  max: `list(T).() -> T for T in ${ORDERED_TYPES}`,
  indexOf: 'list(A).(A) -> int',
  lastIndexOf: 'list(A).(A) -> int',
  slice: 'list(A).(int, int) -> list(A)',
  flatten: 'list(list(A)).() -> list(A); list(dyn).(int) -> list(dyn)',
  sort: `list(T).() -> list(T) for T in ${ORDERED_TYPES}`,
  '@sortByAssociatedKeys': `list(A).(list(T)) -> list(A) for T in ${ORDERED_TYPES}`,
  reverse: 'list(A).() -> list(A)',
  distinct: 'list(A).() -> list(A)',
  'lists.range': '(int) -> list(int)',
  'sets.contains': '(list(A), list(A)) -> bool',
  'sets.equivalent': '(list(A), list(A)) -> bool',
  'sets.intersects': '(list(A), list(A)) -> bool',
};

const network: Declarations = {
  url: '(string) -> URL',
  isURL: '(string) -> bool',
  getScheme: 'URL.() -> string',
  getHost: 'URL.() -> string',
  getHostname: 'URL.() -> string',
  getPort: 'URL.() -> string',
  getEscapedPath: 'URL.() -> string',
  getQuery: 'URL.() -> map(string, list(string))',
  ip: '(string) -> IP; CIDR.() -> IP',
  isIP: '(string) -> bool',
  'ip.isCanonical': '(string) -> bool',
  family: 'IP.() -> int',
  isUnspecified: 'IP.() -> bool',
  isLoopback: 'IP.() -> bool',
  isLinkLocalMulticast: 'IP.() -> bool',
  isLinkLocalUnicast: 'IP.() -> bool',
  isGlobalUnicast: 'IP.() -> bool',
  cidr: '(string) -> CIDR',
  isCIDR: '(string) -> bool',
  containsIP: 'CIDR.(T) -> bool for T in string IP',
  containsCIDR: 'CIDR.(T) -> bool for T in string CIDR',
  prefixLength: 'CIDR.() -> int',
  masked: 'CIDR.() -> CIDR',
  string: '(T) -> string for T in IP CIDR',
};

const quantitiesAndVersions: Declarations = {
  quantity: '(string) -> Quantity',
  isQuantity: '(string) -> bool',
  sign: '(Quantity) -> int',
  asApproximateFloat: 'Quantity.() -> double',
  asInteger: 'Quantity.() -> int',
  isInteger: 'Quantity.() -> bool',
  add: 'Quantity.(T) -> Quantity for T in Quantity int',
  sub: 'Quantity.(T) -> Quantity for T in Quantity int',
  isGreaterThan: 'T.(T) -> bool for T in Quantity Semver',
  isLessThan: 'T.(T) -> bool for T in Quantity Semver',
  compareTo: 'T.(T) -> int for T in Quantity Semver',
  semver: '(string) -> Semver; (string, bool) -> Semver',
  isSemver: '(string) -> bool; (string, bool) -> bool',
  major: 'Semver.() -> int',
  minor: 'Semver.() -> int',
  patch: 'Semver.() -> int',
};

const formats: Declarations = {
  'format.named': '(string) -> optional(Format)',
  'format.dns1123Label': '() -> Format',
  'format.dns1123Subdomain': '() -> Format',
  'format.dns1035Label': '() -> Format',
  'format.qualifiedName': '() -> Format',
  'format.dns1123LabelPrefix': '() -> Format',
  'format.dns1123SubdomainPrefix': '() -> Format',
  'format.dns1035LabelPrefix': '() -> Format',
  'format.labelValue': '() -> Format',
  'format.uri': '() -> Format',
  'format.uuid': '() -> Format',
  'format.byte': '() -> Format',
  'format.date': '() -> Format',
  'format.datetime': '() -> Format',
  validate: 'Format.(string) -> optional(list(string))',
};

const authorization: Declarations = {
  path: 'Authorizer.(string) -> PathCheck',
  group: 'Authorizer.(string) -> GroupCheck',
  serviceAccount: 'Authorizer.(string, string) -> Authorizer',
  resource: 'GroupCheck.(string) -> ResourceCheck',
  subresource: 'ResourceCheck.(string) -> ResourceCheck',
  namespace: 'ResourceCheck.(string) -> ResourceCheck',
  name: 'ResourceCheck.(string) -> ResourceCheck',
  fieldSelector: 'ResourceCheck.(string) -> ResourceCheck',
  labelSelector: 'ResourceCheck.(string) -> ResourceCheck',
  check: 'T.(string) -> Decision for T in PathCheck ResourceCheck',
  allowed: 'Decision.() -> bool',
  reason: 'Decision.() -> string',
  errored: 'Decision.() -> bool',
  error: 'Decision.() -> string',
};

/** Kubernetes offers this only to mutations. */
export const jsonPatchFunctions: Declarations = { 'jsonpatch.escapeKey': '(string) -> string' };

export const kubernetesFunctions = declare(
  standardFunctions,
  strings,
  lists,
  network,
  quantitiesAndVersions,
  formats,
  authorization,
);
