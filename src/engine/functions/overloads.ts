// Builds a host function from typed overloads.
import { Opaque, type HostContext, type HostFunction, type Value, type ValueMap } from './values.js';

/** Reads an argument, or gives undefined when it is of another type. */
export type Parameter<T> = (value: Value) => T | undefined;

export const anything: Parameter<Value> = (value) => value;
export const bool: Parameter<boolean> = (value) => (typeof value === 'boolean' ? value : undefined);
export const int: Parameter<bigint> = (value) => (typeof value === 'bigint' ? value : undefined);
export const double: Parameter<number> = (value) => (typeof value === 'number' ? value : undefined);
export const string: Parameter<string> = (value) => (typeof value === 'string' ? value : undefined);
export const bytes: Parameter<Uint8Array> = (value) => (value instanceof Uint8Array ? value : undefined);
export const list: Parameter<Value[]> = (value) => (Array.isArray(value) ? value : undefined);
export const map: Parameter<ValueMap> = (value) => (value instanceof Map ? value : undefined);

export function opaque<T>(type: string, read: (value: Opaque) => T | undefined): Parameter<T> {
  return (value) => (value instanceof Opaque && value.type === type ? read(value) : undefined);
}

/** `run` gets the arguments as its parameters read them, and then the context. */
export function overload<Args extends unknown[]>(
  parameters: [...{ [Position in keyof Args]: Parameter<Args[Position]> }],
  run: NoInfer<(...args: [...Args, HostContext]) => Value>,
): HostFunction {
  return (args, context) => {
    if (args.length !== parameters.length) return undefined;
    const read = args.map((value, position) => parameters[position]?.(value));
    return read.includes(undefined) ? undefined : run(...(read as Args), context);
  };
}

/** The first overload that answers wins. */
export function anyOf(...overloads: HostFunction[]): HostFunction {
  return (args, context) => {
    for (const candidate of overloads) {
      const result = candidate(args, context);
      if (result !== undefined) return result;
    }
    return undefined;
  };
}

/** For `parse(text) ?? fail(…)`. Messages never quote an argument, which may come from a Secret. */
export function fail(message: string): never {
  throw new Error(message);
}

export function compare<T extends bigint | string | number>(left: T, right: T): bigint {
  return left < right ? -1n : left > right ? 1n : 0n;
}

/** The comparisons that quantities and versions share. */
export function orderedBy<T>(
  parameter: Parameter<T>,
  order: (left: T, right: T) => bigint,
): Record<string, HostFunction> {
  return {
    compareTo: overload([parameter, parameter], order),
    isLessThan: overload([parameter, parameter], (left, right) => order(left, right) < 0n),
    isGreaterThan: overload([parameter, parameter], (left, right) => order(left, right) > 0n),
  };
}
