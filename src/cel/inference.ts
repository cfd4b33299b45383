// Which types fit together. The rules are cel-go's, quirks included, since they decide what Kubernetes accepts.
import { DYN, mapType, NULL, parameterOf, sameType, STRING, type CelType } from './types.js';

/** A few chained macros can double a type's size at each step, so past this many containers the rest is `dyn`. */
const MAX_TYPE_SIZE = 64;

/** The type variables of one expression, and what is known of them so far. */
export class Inference {
  private readonly bindings = new Map<CelType, CelType>();
  private trail: [CelType, CelType | undefined][] = [];
  private count = 0;

  constructor(private readonly objectsAreMaps: boolean) {}

  fresh(): CelType {
    return { kind: 'variable', name: `?${this.count++}`, parameters: [] };
  }

  /** Gives a signature type variables of its own. */
  instantiate(types: readonly CelType[]): CelType[] {
    const variables: Record<string, CelType> = {};
    const copy = (type: CelType): CelType => {
      if (type.kind === 'variable') return (variables[type.name] ??= this.fresh());
      return type.parameters.length > 0 ? { ...type, parameters: type.parameters.map(copy) } : type;
    };
    return types.map(copy);
  }

  /** Fills in what is known. With `final`, a variable of which nothing is known becomes `dyn`. */
  resolve(type: CelType, final = false, budget = { left: MAX_TYPE_SIZE }): CelType {
    for (let bound = this.bindings.get(type); bound; bound = this.bindings.get(type)) type = bound;
    if (type.kind === 'variable') return final ? DYN : type;
    if (type.parameters.length === 0) return type;
    if (budget.left-- <= 0) return DYN;
    return { ...type, parameters: type.parameters.map((parameter) => this.resolve(parameter, final, budget)) };
  }

  /** Whether each type fits its counterpart. Only if all do is anything learnt from it. */
  fit(left: readonly CelType[], right: readonly CelType[]): boolean {
    this.trail = [];
    if (this.unifyAll(left, right)) return true;
    for (const [variable, previous] of this.trail.reverse()) {
      if (previous) this.bindings.set(variable, previous);
      else this.bindings.delete(variable);
    }
    return false;
  }

  /** The type of a literal's elements, given one more of them. */
  join(previous: CelType | undefined, next: CelType): CelType {
    if (!previous) return next;
    return this.fit([previous], [next]) ? this.mostGeneral(previous, next) : DYN;
  }

  private unifyAll(left: readonly CelType[], right: readonly CelType[]): boolean {
    return left.length === right.length && left.every((type, i) => this.unify(type, right[i] ?? DYN));
  }

  private unify(left: CelType, right: CelType): boolean {
    if (right.kind === 'variable') {
      if (this.bind(right, left)) return true;
      if (this.bindings.has(right)) return false;
    }
    if (left.kind === 'variable') return this.bind(left, right);
    // Left open, the key of a `dyn` map would be fixed by its first use: as an index, it would become `int`.
    if (this.objectsAreMaps && isDynamic(left)) for (const inner of right.parameters) this.unify(DYN, inner);
    if (isDynamic(left) || isDynamic(right)) return true;
    if (left === NULL || right === NULL) return isNullable(left) && isNullable(right);
    if (this.objectsAreMaps && (left.kind === 'object' || right.kind === 'object')) {
      const asMap = (type: CelType): CelType => (type.kind === 'object' ? mapType(STRING, DYN) : type);
      return this.unify(asMap(left), asMap(right));
    }
    return left.name === right.name && (left.kind === 'type' || this.unifyAll(left.parameters, right.parameters));
  }

  private bind(variable: CelType, type: CelType): boolean {
    if (variable === type) return true;
    const known = this.bindings.get(variable);
    if (known && sameType(known, type)) return true;
    if (known && !this.unify(type, known)) return false;
    const general = known ? this.mostGeneral(type, known) : type;
    if (this.occurs(variable, general)) return known !== undefined;
    this.trail.push([variable, known]);
    this.bindings.set(variable, general);
    return true;
  }

  private occurs(variable: CelType, type: CelType): boolean {
    if (variable === type) return true;
    const bound = this.bindings.get(type);
    return bound ? this.occurs(variable, bound) : type.parameters.some((inner) => this.occurs(variable, inner));
  }

  private mostGeneral(left: CelType, right: CelType): CelType {
    if (isAsGeneral(left, right)) return left;
    if (!this.objectsAreMaps || isAsGeneral(right, left)) return right;
    // `x.?spec.orValue({})` keeps its fields, but of two different objects neither can speak for both.
    if (left.kind === 'object' && right.kind !== 'object') return left;
    if (left.kind === 'object') return DYN;
    if (left.name !== right.name) return right;
    return { ...right, parameters: right.parameters.map((type, i) => this.mostGeneral(parameterOf(left, i), type)) };
  }
}

export function isDynamic(type: CelType): boolean {
  return type.kind === 'dyn' || type.kind === 'error';
}

function isNullable(type: CelType): boolean {
  return type === NULL || type.kind === 'opaque' || type.kind === 'object' || type.kind === 'optional';
}

function isAsGeneral(left: CelType, right: CelType): boolean {
  if (isDynamic(left) || left.kind === 'variable') return true;
  if (left.name !== right.name) return false;
  return left.kind === 'type' || left.parameters.every((type, i) => isAsGeneral(type, parameterOf(right, i)));
}
