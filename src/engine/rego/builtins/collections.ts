import { checkCount, checkLength } from '../limits.js';
import { compareTerms, NumberTerm, ObjectTerm, SetTerm, type Term } from '../terms.js';
import { BadOperand, stringOf, wholeNumberOf, type Builtin } from './builtin.js';

const equal = (left: Term, right: Term): boolean => compareTerms(left, right) === 0;
const valueOf = (object: ObjectTerm, key: Term): Term | undefined => object.entries.find(([k]) => equal(k, key))?.[1];

/** Undefined for types that cannot be compared in this way. */
function isSubset(whole: Term, part: Term): boolean | undefined {
  if (whole instanceof ObjectTerm && part instanceof ObjectTerm) {
    return part.entries.every(([key, wanted]) => {
      const held = valueOf(whole, key);
      if (held === undefined || Array.isArray(held) !== Array.isArray(wanted)) return false;
      return isSubset(held, wanted) ?? equal(held, wanted);
    });
  }
  if (Array.isArray(whole) && Array.isArray(part)) {
    return part.length === 0 || whole.some((_, start) => equal(whole.slice(start, start + part.length), part));
  }
  const items = whole instanceof SetTerm ? whole.items : whole;
  if (!Array.isArray(items) || !(part instanceof SetTerm)) return undefined;
  return part.items.every((wanted) => items.some((item) => equal(item, wanted)));
}

/** A JSON Pointer, or a list of keys. */
function stepsOf(path: Term | undefined): Term[] {
  if (Array.isArray(path)) return path;
  if (path === '') return [];
  const steps = stringOf(path).replace(/^\/+/, '').split('/');
  return steps.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
}

function indexOf(step: Term, last: number): number {
  const text = step instanceof NumberTerm ? step.text : stringOf(step);
  if (!/^(0|[1-9]\d*)$/.test(text) || Number(text) > last) throw new BadOperand();
  return Number(text);
}

function childOf(parent: Term, step: Term): Term {
  let child: Term | undefined;
  if (Array.isArray(parent)) child = parent[indexOf(step, parent.length - 1)];
  else if (parent instanceof ObjectTerm) child = valueOf(parent, step);
  else if (parent instanceof SetTerm) child = parent.items.find((item) => equal(item, step));
  if (child === undefined) throw new BadOperand();
  return child;
}

/** A copy of `target` with `value` added at the path or, without a value, with what is there removed. */
function edited(target: Term, [step, ...rest]: Term[], value?: Term): Term {
  if (step === undefined) return value ?? null;
  const adding = rest.length === 0 && value !== undefined;
  const child = adding ? null : childOf(target, step);
  const inserted = rest.length > 0 ? [edited(child, rest, value)] : adding ? [value] : [];
  if (Array.isArray(target)) {
    const index = adding && step === '-' ? target.length : indexOf(step, target.length);
    return target.toSpliced(index, adding ? 0 : 1, ...inserted);
  }
  if (target instanceof SetTerm) {
    if (adding && !equal(step, value)) throw new BadOperand();
    return new SetTerm([...target.items.filter((item) => !equal(item, step)), ...inserted]);
  }
  if (!(target instanceof ObjectTerm)) throw new BadOperand();
  const others = target.entries.filter(([key]) => !equal(key, step));
  return new ObjectTerm([...others, ...inserted.map((item): [Term, Term] => [step, item])]);
}

function patched(target: Term, operation: Term): Term {
  const field = (name: string): Term => childOf(operation, name);
  const [op, path] = [field('op'), stepsOf(field('path'))];
  if (op === 'add') return edited(target, path, field('value'));
  if (op === 'remove') return edited(target, path);
  if (op === 'replace') return edited(edited(target, path), path, field('value'));
  if (op === 'test' && equal(path.reduce(childOf, target), field('value'))) return target;
  if (op !== 'move' && op !== 'copy') throw new BadOperand();
  const from = stepsOf(field('from'));
  return edited(op === 'move' ? edited(target, from) : target, path, from.reduce(childOf, target));
}

export const collectionBuiltins = {
  'object.subset': ([whole = null, part = null]) => isSubset(whole, part),
  // Not a library's: Rego's patches also reach into sets, and take paths as lists.
  'json.patch': ([target = null, operations]) =>
    Array.isArray(operations) ? operations.reduce(patched, target) : undefined,
  'numbers.range_step': ([from, to, by]) => {
    const [first, last, size] = [wholeNumberOf(from), wholeNumberOf(to), wholeNumberOf(by)];
    if (size <= 0) return undefined;
    const step = first <= last ? size : -size;
    const length = Number((last - first) / step) + 1;
    checkCount(length);
    checkLength(length * Math.max(String(first).length, String(last).length));
    return Array.from({ length }, (_, index) => new NumberTerm(first + BigInt(index) * step));
  },
} satisfies Record<string, Builtin>;
