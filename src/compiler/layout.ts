// What the runtime, the compiler and the engine agree on. AssemblyScript compiles this file too, so it holds only
// integers. A change to a number that the engine reads needs a new module format version.

/** Every value is a node of four 32-bit words, of which the first is its tag. */
export const NODE_SIZE = 16;

export enum Tag {
  Null,
  Bool,
  /** The numbers hold 64 bits at byte 8. A double from JSON holds its text, as a string does, until it is needed. */
  Int,
  Uint,
  Double,
  /** A length, then the address of UTF-8. */
  String,
  Bytes,
  /** A length, then the address of that many values. */
  List,
  /** A length, the address of that many key and value pairs, and the address of an index or 0. */
  Map,
  /** The value, or 0 for none. */
  Optional,
  /** The name. */
  Type,
  /** The type's name, an identity and a state. Only the host looks inside. */
  Opaque,
  /** A fault and two details. */
  Error,
  /** Finished JSON, laid out as a string and followed by a zero byte. */
  JsonText,
}

/** Maps with more entries than this are searched through an index of their string keys, by length and then bytes. */
export const LARGEST_UNINDEXED_MAP = 32;

export const NULL = 16;
export const FALSE = 32;
export const TRUE = 48;
export const NONE = 64;
/** The address of the step being evaluated, which the engine reads after a trap: a rule's number, or -1. */
export const CURRENT_RULE = 80;
/** The address of the address of the program, a record of `ProgramField`. */
export const PROGRAM = 84;
/** The address of the address at which the constants end. */
export const HEAP_START = 88;
/** The address of a `Clock`, which the engine writes. */
export const CLOCK = 92;
/** The string nodes of `Word`. */
export const WORDS = 128;
/** The runtime's own data lies between the words and this. */
export const CONSTANTS = 8192;

/** Strings that the runtime needs, each spelt as its name less a final `_`. The first ones name the types, in the order of `Tag`. */
export enum Word {
  null_type,
  bool,
  int,
  uint,
  double,
  string,
  bytes,
  list,
  map,
  optional_type,
  type_,
  true_,
  false_,
  request,
  uid,
  object,
  oldObject,
  userInfo,
  key,
  operator,
  values,
  matchLabels,
  matchExpressions,
  In,
  NotIn,
  Exists,
  DoesNotExist,
  fromRule,
  toRule,
  trace,
  asOld,
  authorless,
  resumed,
  subject,
}

/** Why a value is an error. The engine has the wording. */
export enum Fault {
  Message,
  NoSuchKey,
  IndexOutOfRange,
  NotAnIndex,
  NotBool,
  NotIterable,
  NotOptional,
  NotMap,
  DuplicateKey,
  Overflow,
  DivisionByZero,
  ModulusByZero,
  Unordered,
  NotOrdered,
  MixedList,
  EmptyList,
  NegativeDepth,
  NoValue,
  BadSelector,
  Cycle,
  TooCostly,
  NoAuthor,
  BadJson,
  JsonTooDeep,
  BadUtf8,
}

/** How deeply JSON may nest. */
export const DEEPEST_JSON = 512;
/** The work that one rule may do for one subject. A unit is roughly one operation, or 16 bytes read or written. */
export const RULE_BUDGET = 10000000;
/** The work that all rules together may do in one evaluation. */
export const EVALUATION_BUDGET = 100000000;
/** The work that each group may still do when that is spent, or the request's time is. */
export const GROUP_RESERVE = 20000;

export enum Clock {
  /** The host has none, and is not asked. */
  None,
  InTime,
  Late,
}

/**
 * Between module and host, null, booleans, strings, small ints and maps with string keys are plain JSON. Any other
 * value is an array that starts with one of these. Int, Uint and the bits of a Double follow as decimal text.
 */
export enum Wire {
  List,
  Int,
  Uint,
  Double,
  DoubleText,
  Bytes,
  Map,
  Optional,
  Type,
  Opaque,
  Error,
  JsonText,
}

// The host functions that every module has: text to the nearest double, and one that sets `CLOCK`.
export const PARSE_DOUBLE = 0;
export const READ_CLOCK = 1;

export enum Entrypoint {
  validate,
  mutate,
}

/** What an evaluation reports: `[event, number of the group or rule, …details]`. */
export enum Event {
  /** The number of the failed check, or -1 and an error. */
  Malformed,
  /** What a log may say of the request. It follows any finding. */
  Summary,
  Matched,
  /** The number of subjects of a group that matches once. The engine then asks for each by itself. */
  Selected,
  /** The number of the false condition, counting through `match` and then `conditions`; -1 for no subjects. */
  NotMatched,
  /** The error. */
  GroupError,
  /** The error, the subject's path, the item's path and, on an idle update, what identifies the item. */
  RuleError,
  /** The message, the subject's path, the item's path, that identity and the path of the last field read. */
  Violation,
  /** The targets and values, the frozen paths or true for those last given, and whether the update is idle. */
  Mutation,
  /** The value. */
  Annotation,
  Delegation,
  Passed,
  /** The number of the false condition; -1 when there was no item to judge. */
  Skipped,
}

// The program is records of 32-bit words. An expression is an index into the function table, or 0 for none. An array
// is the address of its length, which its elements follow.

export enum ProgramField {
  Builtins,
  Entrypoints,
  /** An array of conditions that a review must meet. */
  Checks,
  Summary,
  Groups,
  /** For each entrypoint, a bit for each group of that phase. */
  PhaseMasks,
  Dimensions,
}

/** How a probe leads to groups. */
export enum Lookup {
  /** It is a key. */
  Exact,
  /** Each of its prefixes is a key. */
  Prefix,
  /** It is a list of label maps. A label's key leads to a second map, in which its value is a key. */
  Labels,
}

export const LONGEST_PREFIX = 63;

/** One way to rule groups out by something in the request. */
export enum DimensionField {
  Lookup,
  Probe,
  /** A bit for each group that any key will do for. */
  OpenMask,
  /** A map from a key to the array of further groups. */
  GroupsByKey,
}

export enum GroupField {
  FirstRule,
  Rules,
  Match,
  Subjects,
  SubjectPath,
  Conditions,
  Idle,
  Frozen,
  MatchesOnce,
}

export enum RuleField {
  /** The event that the rule exists to report. */
  Event,
  Conditions,
  ForEach,
  Where,
  Value,
  Message,
  At,
}

/** How long a definition's value stays good. */
export enum Lifetime {
  Evaluation,
  Subject,
  Item,
}

/** A definition's slot starts with its expression and its `Lifetime`. The rest is the runtime's. */
export const SLOT_SIZE = 32;

/**
 * A regular expression is the number of its instructions and the first one's position, then four words for each: one
 * of these, the next instruction's position, and two operands.
 */
export enum RegexOp {
  Fail,
  Match,
  /** Also go on at the first operand. */
  Fork,
  /** Go on only where all of the first operand's `RegexPlace` bits hold. */
  Assert,
  /** Take one code point, if it is in one of so many sorted ranges at that address. */
  Take,
}

export enum RegexPlace {
  LineStart = 1,
  LineEnd = 2,
  TextStart = 4,
  TextEnd = 8,
  WordBoundary = 16,
  NoWordBoundary = 32,
}
