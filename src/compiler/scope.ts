// The definitions that an expression can read.
import type { Expr } from '../cel/ast.js';
import type { Definition } from '../formats/rules.js';
import type { Assembly } from './assembly.js';
import { ExpressionWriter } from './expression.js';
import { SLOT_SIZE, type Lifetime } from './layout.js';

export class Scope {
  private readonly definitions: Map<string, Expr>;
  private readonly slots = new Map<string, number>();

  constructor(
    readonly assembly: Assembly,
    private readonly lifetime: Lifetime,
    definitions: readonly Definition[],
    private readonly outer?: Scope,
  ) {
    this.definitions = new Map(definitions.map(({ name, value }) => [name, value]));
  }

  /** An expression's index in the function table, or 0 for none. */
  compile(expr: Expr | undefined, defining?: string): number {
    if (!expr) return 0;
    return this.assembly.addExpression((code) => new ExpressionWriter(code, this, defining).write(expr));
  }

  /** The same for an expression whose value is kept as a definition's is. */
  compileKept(expr: Expr | undefined): number {
    if (!expr) return 0;
    const slot = this.newSlot(expr);
    return this.assembly.addExpression((code) => code.constant(slot).callRuntime('force'));
  }

  /**
   * The address of a definition's slot. A definition is compiled only once something reads it, and one that reads its
   * own name gets the outer meaning.
   */
  slotOf(name: string, defining?: string): number | undefined {
    const value = name === defining ? undefined : this.definitions.get(name);
    if (!value) return this.outer?.slotOf(name);
    let slot = this.slots.get(name);
    if (slot === undefined) {
      slot = this.newSlot(value, name);
      this.slots.set(name, slot);
    }
    return slot;
  }

  /** For `variables`, the `x` of each `variables.x`. */
  fieldsOf(name: string): string[] {
    const prefix = `${name}.`;
    const own = [...this.definitions.keys()].filter((defined) => defined.startsWith(prefix));
    return [...new Set([...(this.outer?.fieldsOf(name) ?? []), ...own.map((defined) => defined.slice(prefix.length))])];
  }

  private newSlot(value: Expr, name?: string): number {
    return this.assembly.constants.record([this.compile(value, name), this.lifetime], SLOT_SIZE);
  }
}
