// The runtime. The compiler calls these exports by name, and keeps only the ABI's in the modules that it writes.
export * from './abi';
export { charge } from './cost';
export { equal, greater, greaterOrEqual, less, lessOrEqual, notEqual } from './comparison';
export { callHost } from './host';
export { newMap } from './maps';
export { newList, push, tooCostly } from './values';
export { force, item, object, oldObject, request, subject } from './rules/definitions';

export { has, index, isIn, optionalIndex, size } from './functions/access';
export * from './functions/arithmetic';
export * from './functions/collections';
export * from './functions/conversions';
export * from './functions/json-path';
export * from './functions/pods';
export * from './functions/list-order';
export * from './functions/lists';
export * from './functions/logic';
export * from './functions/lowering';
export * from './functions/matching';
export * from './functions/optionals';
export {
  contains,
  endsWith,
  indexOf,
  indexOfFrom,
  lastIndexOf,
  lastIndexOfFrom,
  startsWith,
} from './functions/string-search';
export * from './functions/strings';
export { matchesAutomaton } from './functions/regex';
