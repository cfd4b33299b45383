// CEL to instructions. Each expression leaves the address of one value, and an error is a value like any other.
import type { Call, Expr } from '../cel/ast.js';
import { call, constant, identifier, record, select } from '../cel/build.js';
import { Op } from './binary.js';
import type { Code } from './code.js';
import { writeComprehension } from './comprehension.js';
import type { Constants } from './constants.js';
import { FALSE, TRUE } from './layout.js';
import { runtimeExport } from './runtime.js';
import type { Scope } from './scope.js';

type Of<Kind extends Expr['kind']> = Extract<Expr, { kind: Kind }>;

/** The names that the runtime binds, with the global that holds each. */
const ROOTS = new Map([
  ['object', 'object'],
  ['oldObject', 'oldObject'],
  ['@request', 'request'],
  ['@subject', 'subject'],
  ['@item', 'item'],
]);

/** Functions that evaluate their second argument only when this export gives nothing for the first. */
const FALLBACKS = new Map([
  ['orValue', 'heldValue'],
  ['or', 'unlessNone'],
  ['@try', 'unlessError'],
]);

const UNKNOWN_TEXT = '<unknown>';

export class ExpressionWriter {
  private readonly constants: Constants;
  private readonly locals = new Map<string, number | undefined>();

  constructor(
    readonly code: Code,
    private readonly scope: Scope,
    private readonly defining: string | undefined,
  ) {
    this.constants = scope.assembly.constants;
  }

  write(expr: Expr): Code {
    switch (expr.kind) {
      case 'literal':
      case 'constant':
        return this.code.constant(this.addressOf(expr));
      case 'identifier':
        return this.writeIdentifier(expr.name);
      case 'select':
      case 'has':
        return this.writeField(expr);
      case 'call':
        return this.writeCall(expr);
      case 'list':
        return this.writeList(expr.elements);
      case 'map':
        return this.writeMap(expr.entries);
      case 'message':
        return this.writeMap(expr.fields.map((field) => ({ ...field, key: constant(field.name) })));
      case 'comprehension':
        return writeComprehension(this, expr);
      case 'bind':
        return this.code.withLocals((take) => {
          const local = take();
          this.write(expr.value).set(local);
          this.withVariable(expr.name, local, () => this.write(expr.body));
        });
    }
  }

  withVariable(name: string, local: number, body: () => unknown): void {
    const shadowed = this.locals.get(name);
    this.locals.set(name, local);
    body();
    this.locals.set(name, shadowed);
  }

  private addressOf(expr: Of<'literal' | 'constant'>): number {
    return expr.kind === 'literal' ? this.constants.literal(expr.literal) : this.constants.json(expr.value);
  }

  private writeIdentifier(name: string): Code {
    const local = this.locals.get(name);
    if (local !== undefined) return this.code.get(local);
    const slot = this.scope.slotOf(name, this.defining);
    if (slot !== undefined) return this.code.constant(slot).callRuntime('force');
    const root = ROOTS.get(name);
    if (root) return this.code.emit(Op.globalGet, runtimeExport(root));
    const fields = this.scope.fieldsOf(name);
    if (fields.length === 0) return this.write(call('@fail', constant(`undeclared reference to ${name}`)));
    return this.write(record(Object.fromEntries(fields.map((field) => [field, select(identifier(name), field)]))));
  }

  private writeField(expr: Of<'select' | 'has'>): Code {
    const { operand, field } = expr;
    const optional = expr.kind === 'select' && expr.optional;
    if (operand.kind === 'identifier' && this.locals.get(operand.name) === undefined) {
      const whole = identifier(`${operand.name}.${field}`);
      if (this.scope.slotOf(`${operand.name}.${field}`, this.defining) !== undefined) {
        if (expr.kind === 'has') return this.write(call('hasValue', call('optional.of', whole)));
        return this.write(optional ? call('optional.of', whole) : whole);
      }
    }
    const access = expr.kind === 'has' ? 'has' : optional ? 'optionalIndex' : 'index';
    return this.write(operand).constant(this.constants.json(field)).callRuntime(access);
  }

  private writeCall({ name, args }: Call): Code {
    const [first, second, third] = args;
    if (first && second && third && name === '_?_:_') return this.writeConditional(first, second, third);
    if (first && second && !third) {
      if (name === '_&&_') return this.writeLogical(first, second, FALSE, 'and');
      if (name === '_||_') return this.writeLogical(first, second, TRUE, 'or');
      const automaton = name === 'matches' ? this.automatonOf(second) : undefined;
      if (automaton !== undefined) return this.writeMatch(first, second, automaton);
      const test = FALLBACKS.get(name);
      if (test) {
        this.write(first).callRuntime(test);
        return this.code.orElse(() => this.write(second));
      }
    }
    if (first && !second && name === 'dyn') return this.write(first);
    for (const argument of args)
      this.write(name === '@text' ? call('@try', argument, constant(UNKNOWN_TEXT)) : argument);
    return this.code.emit(Op.call, this.scope.assembly.dispatcher(name, args.length));
  }

  private automatonOf(pattern: Expr): number | undefined {
    const literal = pattern.kind === 'literal' && pattern.literal.type === 'string' ? pattern.literal : undefined;
    const source = pattern.kind === 'constant' ? pattern.value : literal?.value;
    return typeof source === 'string' ? this.scope.assembly.automaton(source) : undefined;
  }

  private writeMatch(text: Expr, pattern: Expr, automaton: number): Code {
    const { code } = this;
    return this.write(text).withLocals((take) => {
      const value = take();
      code.tee(value).constant(automaton).callRuntime('matchesAutomaton');
      code.orElse(() => {
        code.get(value);
        this.write(pattern).emit(Op.call, this.scope.assembly.dispatcher('matches', 2));
      });
    });
  }

  private writeLogical(left: Expr, right: Expr, decisive: number, combine: string): Code {
    const { code } = this;
    return code.withLocals((take) => {
      this.write(left);
      const value = take();
      code.tee(value).is(decisive);
      code.choose(
        () => code.constant(decisive),
        () => {
          code.get(value);
          this.write(right).callRuntime(combine);
        },
      );
    });
  }

  private writeConditional(condition: Expr, whenTrue: Expr, whenFalse: Expr): Code {
    const { code } = this;
    return code.withLocals((take) => {
      this.write(condition);
      const value = take();
      const unlessTrue = (): void => {
        code.get(value).is(FALSE);
        code.choose(
          () => this.write(whenFalse),
          () => code.get(value).callRuntime('notBool'),
        );
      };
      code.tee(value).is(TRUE);
      code.choose(() => this.write(whenTrue), unlessTrue);
    });
  }

  private writeList(elements: Of<'list'>['elements']): Code {
    const known = elements.flatMap(({ value, optional }) =>
      !optional && (value.kind === 'literal' || value.kind === 'constant') ? [value] : [],
    );
    if (known.length === elements.length) {
      return this.code.constant(this.constants.list(known.map((value) => this.addressOf(value))));
    }
    this.code.constant(elements.length).callRuntime('newList');
    for (const { value, optional } of elements) this.write(value).callRuntime(optional ? 'appendOptional' : 'append');
    return this.code;
  }

  private writeMap(entries: Of<'map'>['entries']): Code {
    this.code.constant(entries.length).callRuntime('newMap');
    for (const { key, value, optional } of entries) {
      this.write(key);
      this.write(value).callRuntime(optional ? 'putOptional' : 'put');
    }
    return this.code.callRuntime('finishMap');
  }
}
