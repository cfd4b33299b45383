// What a node's labels must be, whoever asks: a nodeSelector, an affinity term, a label selector or a provisioner.
import { didYouMean } from '../documents/diagnostic.js';
import { LabelConstraint } from './label-constraint.js';
import { parseSelector, type LabelExpression } from './selectors.js';

export type Labels = Readonly<Record<string, string>>;

export interface ExpressionInput {
  readonly key: string;
  readonly operator: string;
  readonly values?: readonly string[] | null;
}

type Expressions = readonly ExpressionInput[] | null | undefined;

/** A Provisioner's spec, a NodePool's, or either object whole. */
interface Provisioner {
  labels?: Labels | null;
  requirements?: Expressions;
  template?: { metadata?: { labels?: Labels | null } | null; spec?: { requirements?: Expressions } | null } | null;
  spec?: Provisioner | null;
}

const OPERATORS = ['In', 'NotIn', 'Exists', 'DoesNotExist', 'Gt', 'Lt', 'Gte', 'Lte'];
export const SELECTOR_FIELDS = ['matchLabels', 'matchExpressions', 'matchFields'];
const VALUES_SHOWN = 10;

/** Conditions on labels, all of which must hold. No method changes its receiver or its argument. */
export class Requirements {
  readonly #expressions: readonly LabelExpression[];
  /** Kubernetes matches no node with an affinity term that is empty, although it has no condition to fail. */
  readonly #emptyTerm: boolean;
  #list: readonly LabelConstraint[] | undefined;
  #index: Map<string, LabelConstraint> | undefined;
  #satisfiable: boolean | undefined;

  private constructor(expressions: readonly LabelExpression[], emptyTerm = false) {
    this.#expressions = expressions;
    this.#emptyTerm = emptyTerm;
  }

  /** From a `nodeSelector`, or any map in which each label must have its value. */
  static fromLabels(labels?: Labels | null): Requirements {
    if (typeof labels === 'string') throw new Error('labels are a map: read text with `fromSelector`');
    return new Requirements(labels ? Object.keys(labels).map((key) => labelExpression(key, labels[key])) : []);
  }

  /** From `matchExpressions`, or a provisioner's `requirements`. Throws for an unknown operator. */
  static fromExpressions(expressions: Expressions): Requirements {
    if (expressions && !Array.isArray(expressions)) throw new Error('requirements must be a list');
    return new Requirements((expressions as Expressions)?.map(checkedCopy) ?? []);
  }

  /** From a LabelSelector, or its text: `disk=ssd,zone in (a,b),!spot,cores>8`. */
  static fromSelector(
    selector: string | { matchLabels?: Labels | null; matchExpressions?: Expressions },
  ): Requirements {
    if (typeof selector === 'string') return new Requirements(parseSelector(selector));
    // A Service's selector is a plain map, which would otherwise be read as asking for nothing.
    const stray = Object.keys(selector).find((field) => !SELECTOR_FIELDS.includes(field));
    if (stray) throw new Error(`a label selector has no field \`${stray}\`: read a map of labels with \`fromLabels\``);
    return Requirements.fromLabels(selector.matchLabels).intersect(
      Requirements.fromExpressions(selector.matchExpressions),
    );
  }

  /** From one of the `nodeSelectorTerms`. Its `matchFields` are not about labels, and are left out. */
  static fromTerm({
    matchExpressions,
    matchFields,
  }: {
    matchExpressions?: Expressions;
    matchFields?: Expressions;
  }): Requirements {
    return new Requirements(
      matchExpressions?.map(checkedCopy) ?? [],
      !matchExpressions?.length && !matchFields?.length,
    );
  }

  /** From the labels and requirements of a Karpenter Provisioner or NodePool. */
  static fromProvisioner(provisioner: Provisioner): Requirements {
    const { labels, requirements, template } = provisioner.spec ?? provisioner;
    return Requirements.fromSelector({
      matchLabels: template?.metadata?.labels ?? labels,
      matchExpressions: template?.spec?.requirements ?? requirements,
    });
  }

  /** What meets both. */
  intersect(other: Requirements): Requirements {
    return new Requirements(this.#expressions.concat(other.#expressions), this.#emptyTerm || other.#emptyTerm);
  }

  /** The same requirements with one entry a key, in its simplest form. Make it once, to check many pods against. */
  compress(): Requirements {
    const expressions = this.keys().flatMap((key) => this.#byKey().get(key)?.simplest() ?? []);
    return new Requirements(expressions, this.#emptyTerm);
  }

  /** Whether any node could meet them. */
  satisfiable(): boolean {
    return (this.#satisfiable ??= !this.#emptyTerm && this.#constraints().every(({ satisfiable }) => satisfiable));
  }

  /** Whether any node could meet both. It builds neither the intersection nor a message. */
  compatible(other: Requirements): boolean {
    if (!this.satisfiable() || !other.satisfiable()) return false;
    return other.#constraints().every((constraint) => this.#byKey().get(constraint.key)?.overlaps(constraint) ?? true);
  }

  /** Why no node could meet these, and `other` if given: a sentence a key, naming both sides. Empty if one could. */
  conflicts(other?: Requirements): string[] {
    const both = other ? this.intersect(other) : this;
    const reasons = both.keys().flatMap((key) => {
      const [own, others] = [this.#byKey().get(key), other && other.#byKey().get(key)];
      const contradictory = [own, others].find((side) => side && !side.satisfiable);
      if (contradictory) return `no node can have ${describe(contradictory)}`;
      return own && others && !own.overlaps(others) ? `${describe(own)} conflicts with ${describe(others)}` : [];
    });
    return both.#emptyTerm ? ['an empty term matches no node', ...reasons] : reasons;
  }

  /** Whether a node with these labels meets them. */
  matches(labels?: Labels | null): boolean {
    const valueOf = (key: string): string | undefined =>
      labels && Object.hasOwn(labels, key) ? labels[key] : undefined;
    return !this.#emptyTerm && this.#constraints().every((constraint) => constraint.allows(valueOf(constraint.key)));
  }

  /** The labels that they mention, sorted. */
  keys(): string[] {
    return [...this.#byKey().keys()].sort();
  }

  /** As the `matchExpressions` of an affinity term. */
  expressions(): LabelExpression[] {
    return this.#emptyTerm ? [] : this.#expressions.map(checkedCopy);
  }

  toJSON(): LabelExpression[] {
    return this.expressions();
  }

  #constraints(): readonly LabelConstraint[] {
    return (this.#list ??= constraintsOf(this.#expressions));
  }

  #byKey(): Map<string, LabelConstraint> {
    return (this.#index ??= new Map(this.#constraints().map((constraint) => [constraint.key, constraint])));
  }
}

function constraintsOf(expressions: readonly LabelExpression[]): LabelConstraint[] {
  // A pod has few expressions, and seldom two on one key: it is spared the grouping.
  const isFirst = ({ key }: LabelExpression, index: number): boolean =>
    expressions.findIndex((other) => other.key === key) === index;
  if (expressions.length < 8 && expressions.every(isFirst))
    return expressions.map((own) => new LabelConstraint(own.key, [own]));
  const grouped = new Map<string, LabelExpression[]>();
  for (const own of expressions) if (!grouped.get(own.key)?.push(own)) grouped.set(own.key, [own]);
  return Array.from(grouped, ([key, group]) => new LabelConstraint(key, group));
}

/** YAML reads an unquoted `8` or `true` as what it looks like, but a label's value is always text. */
function labelValue(key: string, value: unknown): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'object' && value !== null) throw new Error(`a value of the label ${key} is not a string`);
  return String(value ?? '');
}

function labelExpression(key: string, value: unknown): LabelExpression {
  return { key, operator: 'In', values: [labelValue(key, value)] };
}

function checkedCopy(input: ExpressionInput): LabelExpression {
  if (typeof input?.key !== 'string') throw new Error('a requirement needs a `key`');
  const { key } = input;
  const values = input.values ?? [];
  const operator = input.operator as LabelExpression['operator'];
  if (!OPERATORS.includes(operator)) {
    const help = didYouMean(String(operator), OPERATORS) ?? `use one of ${OPERATORS.join(', ')}`;
    throw new Error(`the requirement on ${key} has the unknown operator ${operator}: ${help}`);
  }
  if (!Array.isArray(values)) throw new Error(`the \`values\` of the requirement on ${key} are not a list`);
  if (operator === 'Exists' || operator === 'DoesNotExist') return { key, operator };
  return { key, operator, values: values.map((value) => labelValue(key, value)) };
}

/** `zone In [a, b]`, or `cores Gt 4 and Lt 9`. */
function describe({ key, expressions }: LabelConstraint): string {
  const parts = expressions.map(({ operator, values }) => {
    if (!values) return operator;
    const shown = values.slice(0, VALUES_SHOWN).map((value) => value || '""');
    if (values.length > VALUES_SHOWN) shown.push(`and ${values.length - VALUES_SHOWN} more`);
    return operator.endsWith('In') ? `${operator} [${shown.join(', ')}]` : `${operator} ${shown.join(', ')}`;
  });
  return `${key} ${[...new Set(parts)].join(' and ')}`;
}
