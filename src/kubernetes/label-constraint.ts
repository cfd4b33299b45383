// All that some expressions ask of one label, as the set of its allowed states. Being absent is one of them.
import type { LabelExpression } from './selectors.js';

const INT64_MAX = 2n ** 63n - 1n;

/** Whole numbers, both ends included. */
interface Range {
  min: bigint;
  max: bigint;
}

/** As Go's `strconv.ParseInt`, with which the scheduler reads both sides of Gt and Lt: `007` is 7, `1.0` is nothing. */
function parseInteger(text: string): bigint | undefined {
  if (!/^[+-]?\d+$/.test(text)) return undefined;
  const value = BigInt(text);
  return BigInt.asIntN(64, value) === value ? value : undefined;
}

/** A bound must also be a label value, so it has no sign. The scheduler matches no node with any other. */
function rangeOf({ operator, values = [] }: LabelExpression): Range {
  const [text = ''] = values;
  const bound = values.length === 1 && /^\d/.test(text) ? parseInteger(text) : undefined;
  if (bound === undefined) return { min: 1n, max: -INT64_MAX };
  if (operator === 'Gt' || operator === 'Gte') return { min: operator === 'Gt' ? bound + 1n : bound, max: INT64_MAX };
  return { min: -INT64_MAX - 1n, max: operator === 'Lt' ? bound - 1n : bound };
}

export class LabelConstraint {
  readonly mayBeAbsent: boolean = true;
  /** The values that are left, when they can be listed. */
  readonly #only: readonly string[] | undefined;
  readonly #except: Set<string> | undefined;
  readonly #range: Range | undefined;
  #onlySet: Set<string> | undefined;

  constructor(
    readonly key: string,
    readonly expressions: readonly LabelExpression[],
  ) {
    let only: readonly string[] | undefined;
    for (const expression of expressions) {
      const { operator, values = [] } = expression;
      if (operator !== 'NotIn' && operator !== 'DoesNotExist') this.mayBeAbsent = false;
      if (operator === 'In') only = only ? common(only, values) : values;
      else if (operator === 'DoesNotExist') only = [];
      else if (operator === 'NotIn') for (const value of values) (this.#except ??= new Set()).add(value);
      else if (operator !== 'Exists') this.#range = overlap(this.#range, rangeOf(expression));
    }
    this.#only = only && (this.#except || this.#range) ? only.filter((value) => this.#passes(value)) : only;
  }

  get satisfiable(): boolean {
    return this.mayBeAbsent || (this.#only ? this.#only.length > 0 : holdsLabel(this.#range, this.#except));
  }

  allows(value: string | undefined): boolean {
    if (value === undefined) return this.mayBeAbsent;
    if (!this.#only) return this.#passes(value);
    return this.#only.length < 8 ? this.#only.includes(value) : (this.#onlySet ??= new Set(this.#only)).has(value);
  }

  overlaps(other: LabelConstraint): boolean {
    if (this.mayBeAbsent && other.mayBeAbsent) return true;
    const [own, others] = [this.#only, other.#only];
    if (own && own.length <= (others?.length ?? Infinity)) return own.some((value) => other.allows(value));
    if (others) return others.some((value) => this.allows(value));
    return holdsLabel(other.#range ? overlap(this.#range, other.#range) : this.#range, this.#except, other.#except);
  }

  /** The fewest expressions that say the same. A contradiction is kept as it was written, so that it can be shown. */
  simplest(): readonly LabelExpression[] {
    const { key } = this;
    if (!this.satisfiable) return this.expressions;
    if (this.#only?.length === 0) return [{ key, operator: 'DoesNotExist' }];
    if (this.#only) return [{ key, operator: 'In', values: [...new Set(this.#only)].sort() }];
    const range = this.#range;
    const bound = (side: 'min' | 'max', prefix: string): LabelExpression[] =>
      this.expressions
        .filter((own) => own.operator.startsWith(prefix) && rangeOf(own)[side] === range?.[side])
        .slice(0, 1);
    const result = [...bound('min', 'Gt'), ...bound('max', 'Lt')];
    if (!range && !this.mayBeAbsent) result.push({ key, operator: 'Exists' });
    const values = [...(this.#except ?? [])].filter((value) => within(range, value)).sort();
    return values.length > 0 ? [...result, { key, operator: 'NotIn', values }] : result;
  }

  #passes(value: string): boolean {
    return !this.#except?.has(value) && within(this.#range, value);
  }
}

/** Without repeats, so that the result is no longer than `right` and a series of these takes linear time. */
function common(left: readonly string[], right: readonly string[]): string[] {
  const wanted = new Set(right);
  return left.filter((value) => wanted.delete(value));
}

function overlap(left: Range | undefined, right: Range): Range {
  if (!left) return right;
  return { min: left.min > right.min ? left.min : right.min, max: left.max < right.max ? left.max : right.max };
}

function within(range: Range | undefined, text: string): boolean {
  if (!range) return true;
  const value = parseInteger(text);
  return value !== undefined && value >= range.min && value <= range.max;
}

/** No label is negative. Nor is a node expected to slip past `NotIn [5]` with the label `05`. */
function holdsLabel(range: Range | undefined, left?: Set<string>, right?: Set<string>): boolean {
  if (!range) return true;
  let least = range.min > 0n ? range.min : 0n;
  while (left?.has(String(least)) || right?.has(String(least))) least++;
  return least <= range.max;
}
