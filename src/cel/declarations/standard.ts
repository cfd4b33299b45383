// CEL's standard library, with optionals.
import type { Declarations } from './signature.js';

export const ORDERED_TYPES = 'int uint double bool duration timestamp string bytes';

const ORDERING = `(T, T) -> bool for T in ${ORDERED_TYPES}; (int, T) -> bool for T in double uint;
  (uint, T) -> bool for T in double int; (double, T) -> bool for T in int uint`;
const DATE_PART = 'timestamp.() -> int; timestamp.(string) -> int';
const TIME_PART = `${DATE_PART}; duration.() -> int`;
const OPTIONAL_INDEX = '(optional(list(V)), int) -> optional(V); (optional(map(K, V)), K) -> optional(V)';

export const standardFunctions: Declarations = {
  '_?_:_': '(bool, A, A) -> A',
  '_&&_': '(bool, bool) -> bool',
  '_||_': '(bool, bool) -> bool',
  '!_': '(bool) -> bool',
  '_==_': '(A, A) -> bool',
  '_!=_': '(A, A) -> bool',
  '_<_': ORDERING,
  '_<=_': ORDERING,
  '_>_': ORDERING,
  '_>=_': ORDERING,
  '_+_': `(T, T) -> T for T in bytes double duration int list(A) string uint;
    (duration, timestamp) -> timestamp; (timestamp, duration) -> timestamp`,
  '_-_':
    '(T, T) -> T for T in double duration int uint; (timestamp, duration) -> timestamp; (timestamp, timestamp) -> duration',
  '_*_': '(T, T) -> T for T in double int uint',
  '_/_': '(T, T) -> T for T in double int uint',
  '_%_': '(T, T) -> T for T in int uint',
  '-_': '(T) -> T for T in double int',
  '_[_]': `(list(A), int) -> A; (map(K, V), K) -> V; ${OPTIONAL_INDEX}`,
  '_[?_]': `(list(V), int) -> optional(V); (map(K, V), K) -> optional(V); ${OPTIONAL_INDEX}`,
  '@in': '(A, list(A)) -> bool; (K, map(K, V)) -> bool',
  size: '(T) -> int for T in bytes list(A) map(K,V) string; T.() -> int for T in bytes list(A) map(K,V) string',

  type: '(A) -> type(A)',
  dyn: '(A) -> dyn',
  bool: '(T) -> bool for T in bool string',
  bytes: '(T) -> bytes for T in bytes string',
  double: '(T) -> double for T in double int string uint',
  duration: '(T) -> duration for T in duration int string',
  int: '(T) -> int for T in int double duration string timestamp uint',
  string: '(T) -> string for T in string bool bytes double duration int timestamp uint',
  timestamp: '(T) -> timestamp for T in timestamp int string',
  uint: '(T) -> uint for T in uint double int string',

  contains: 'string.(string) -> bool',
  startsWith: 'string.(string) -> bool',
  endsWith: 'string.(string) -> bool',
  matches: '(string, string) -> bool; string.(string) -> bool',

  getFullYear: DATE_PART,
  getMonth: DATE_PART,
  getDayOfYear: DATE_PART,
  getDayOfMonth: DATE_PART,
  getDate: DATE_PART,
  getDayOfWeek: DATE_PART,
  getHours: TIME_PART,
  getMinutes: TIME_PART,
  getSeconds: TIME_PART,
  getMilliseconds: TIME_PART,

  'optional.of': '(V) -> optional(V)',
  'optional.ofNonZeroValue': '(V) -> optional(V)',
  'optional.none': '() -> optional(V)',
  'optional.unwrap': '(list(optional(V))) -> list(V)',
  unwrapOpt: 'list(optional(V)).() -> list(V)',
  value: 'optional(V).() -> V',
  hasValue: 'optional(V).() -> bool',
  or: 'optional(V).(optional(V)) -> optional(V)',
  orValue: 'optional(V).(V) -> V',
  first: 'list(V).() -> optional(V)',
  last: 'list(V).() -> optional(V)',
};
