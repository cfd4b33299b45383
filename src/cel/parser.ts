import type { Expr } from './ast.js';
import type { Declarations } from './declarations/signature.js';
import { numberLiteral, tokenize, type Token } from './lexer.js';
import { checkLength, checkTreeDepth, MAX_NESTING, MAX_TREE_DEPTH } from './limits.js';
import { expandMacro } from './macros.js';
import { SyntaxProblem, wording } from './problems.js';
import { qualifiedName } from './walk.js';

export interface ParseOptions {
  /** Tells `sets.contains(a, b)` from a method call on a variable named `sets`. */
  functions: Declarations;
  celBind?: boolean;
  /** Allows names that start with `@`. */
  internal?: boolean;
}

export const RESERVED =
  /^(as|break|const|continue|else|for|function|if|import|let|loop|package|namespace|return|var|void|while|in|true|false|null)$/;
const PRECEDENCE = new Map([
  ...['<', '<=', '>', '>=', '==', '!=', 'in'].map((operator) => [operator, 1] as const),
  ...['+', '-'].map((operator) => [operator, 2] as const),
  ...['*', '/', '%'].map((operator) => [operator, 3] as const),
]);

/** Throws a SyntaxProblem at the first mistake. */
export function parse(source: string, options: ParseOptions): Expr {
  checkLength(source);
  const expr = new Parser(source, options).parseAll();
  // No construct adds more levels than it has characters.
  if (source.length > MAX_TREE_DEPTH) checkTreeDepth(expr);
  return expr;
}

class Parser {
  private readonly tokens: Token[];
  private readonly end: Token;
  private position = 0;
  private nesting = 0;
  /** How many operators, selections and method calls are stacked up in each node. */
  private readonly heights = new Map<Expr, number>();

  constructor(
    source: string,
    private readonly options: ParseOptions,
  ) {
    this.tokens = tokenize(source, options.internal ?? false);
    this.end = { kind: 'end', text: '', offset: source.trimEnd().length };
  }

  parseAll(): Expr {
    const expr = this.expression();
    if (this.peek() !== this.end) this.fail('an operator');
    return expr;
  }

  private expression(): Expr {
    if (++this.nesting > MAX_NESTING) throw new SyntaxProblem(this.peek().offset, wording.tooDeep(MAX_NESTING));
    let expr = this.chain('||');
    const { offset } = this.peek();
    if (this.accept('?')) {
      const whenTrue = this.chain('||');
      this.expect(':');
      expr = this.operator('_?_:_', [expr, whenTrue, this.expression()], offset, 1);
    }
    this.nesting--;
    return expr;
  }

  private chain(symbol: '||' | '&&'): Expr {
    const operands: Expr[] = [];
    const offsets: number[] = [];
    do {
      operands.push(symbol === '||' ? this.chain('&&') : this.binary(1));
      offsets.push(this.peek().offset);
    } while (this.accept(symbol));
    const balance = (from: number, to: number): Expr => {
      if (from === to) return operands[from] as Expr;
      const middle = Math.floor((from + to) / 2);
      return this.operator(`_${symbol}_`, [balance(from, middle), balance(middle + 1, to)], offsets[middle] ?? 0, 0);
    };
    return balance(0, operands.length - 1);
  }

  private binary(minimum: number): Expr {
    let left = this.unary();
    for (;;) {
      const { text, offset } = this.peek();
      const precedence = PRECEDENCE.get(text) ?? 0;
      if (precedence < minimum) return left;
      this.position++;
      left = this.operator(text === 'in' ? '@in' : `_${text}_`, [left, this.binary(precedence + 1)], offset, 1);
    }
  }

  private unary(): Expr {
    const { text, offset } = this.peek();
    if ((text !== '!' && text !== '-') || this.atNegativeNumber()) return this.member();
    let count = 0;
    while (this.accept(text)) count++;
    const operand = this.member();
    return count % 2 === 0 ? operand : this.operator(`${text}_`, [operand], offset, 0);
  }

  private member(): Expr {
    let expr = this.primary();
    for (;;) {
      const { offset } = this.peek();
      if (this.accept('.')) {
        expr = this.selection(expr);
      } else if (this.accept('[')) {
        const name = this.accept('?') ? '_[?_]' : '_[_]';
        expr = this.operator(name, [expr, this.expression()], offset, 1);
        this.expect(']');
      } else {
        return expr;
      }
    }
  }

  private selection(operand: Expr): Expr {
    const optional = this.accept('?');
    const { text: name, offset } = this.name('a field name');
    if (optional || !this.accept('(')) {
      return this.measured({ kind: 'select', operand, field: name, optional, offset }, [operand], 1);
    }
    const args = [operand, ...this.callArguments()];
    const expr = expandMacro({ kind: 'call', name, member: true, args, offset }, this.options.celBind ?? false);
    const whole = `${qualifiedName(operand) ?? ''}.${name}`;
    if (expr.kind !== 'call' || !Object.hasOwn(this.options.functions, whole)) return this.measured(expr, args, 1);
    return this.operator(whole, args.slice(1), offset, 1);
  }

  private primary(): Expr {
    const { offset } = this.peek();
    const negative = this.atNegativeNumber() && this.accept('-');
    const token = this.peek();
    if (token.kind === 'literal' || token.kind === 'int' || token.kind === 'uint' || token.kind === 'double') {
      this.position++;
      return {
        kind: 'literal',
        literal: token.kind === 'literal' ? token.literal : numberLiteral(token, negative),
        offset,
      };
    }
    if (this.accept('(')) {
      const expr = this.expression();
      this.expect(')');
      return expr;
    }
    if (this.accept('[')) {
      const elements = this.items(']', (optional) => ({ value: this.expression(), optional }));
      return this.measured(
        { kind: 'list', elements, offset },
        elements.map(({ value }) => value),
        0,
      );
    }
    if (this.accept('{')) {
      const entries = this.items('}', (optional) => ({ key: this.expression(), value: this.entryValue(), optional }));
      return this.measured(
        { kind: 'map', entries, offset },
        entries.flatMap(({ key, value }) => [key, value]),
        0,
      );
    }
    // A leading dot names the root scope, and Kubernetes has no other.
    this.accept('.');
    return this.message() ?? this.identifierOrCall();
  }

  private message(): Expr | undefined {
    let length = 1;
    while (this.peek(length).text === '.' && this.peek(length + 1).kind === 'name') length += 2;
    const { kind, offset } = this.peek();
    if (kind !== 'name' || this.peek(length).text !== '{') return undefined;
    const typeName = Array.from({ length }, (_, i) => this.peek(i).text).join('');
    this.position += length + 1;
    const fields = this.items('}', (optional) => ({
      name: this.name('a field name').text,
      value: this.entryValue(),
      optional,
    }));
    return this.measured(
      { kind: 'message', typeName, fields, offset },
      fields.map(({ value }) => value),
      0,
    );
  }

  private identifierOrCall(): Expr {
    const { text: name, offset } = this.name('a value');
    if (RESERVED.test(name) && !this.options.internal) throw new SyntaxProblem(offset, wording.reservedWord(name));
    if (!this.accept('(')) return { kind: 'identifier', name, offset };
    const args = this.callArguments();
    return this.measured(expandMacro({ kind: 'call', name, member: false, args, offset }, false), args, 0);
  }

  private callArguments(): Expr[] {
    const args: Expr[] = [];
    if (this.accept(')')) return args;
    do args.push(this.expression());
    while (this.accept(','));
    this.expect(')');
    return args;
  }

  /** The contents of a list, map or message, which may end in a comma. */
  private items<Item>(closing: string, item: (optional: boolean) => Item): Item[] {
    const items: Item[] = [];
    if (!this.accept(',')) {
      while (this.peek().text !== closing) {
        items.push(item(this.accept('?')));
        if (!this.accept(',')) break;
      }
    }
    this.expect(closing);
    return items;
  }

  private entryValue(): Expr {
    this.expect(':');
    return this.expression();
  }

  private operator(name: string, args: Expr[], offset: number, step: 0 | 1): Expr {
    return this.measured({ kind: 'call', name, member: false, args, offset }, args, step);
  }

  private measured(expr: Expr, children: readonly Expr[], step: 0 | 1): Expr {
    const height = step + children.reduce((highest, child) => Math.max(highest, this.heights.get(child) ?? 0), 0);
    if (height > MAX_NESTING) throw new SyntaxProblem(expr.offset, wording.tooDeep(MAX_NESTING));
    this.heights.set(expr, height);
    return expr;
  }

  private atNegativeNumber(): boolean {
    return this.peek().text === '-' && (this.peek(1).kind === 'int' || this.peek(1).kind === 'double');
  }

  private peek(ahead = 0): Token {
    return this.tokens[this.position + ahead] ?? this.end;
  }

  private accept(symbol: string): boolean {
    if (this.peek().text !== symbol) return false;
    this.position++;
    return true;
  }

  private expect(symbol: string): void {
    if (!this.accept(symbol)) this.fail(`\`${symbol}\``);
  }

  private name(expected: string): Token {
    const token = this.peek();
    if (token.kind !== 'name') this.fail(expected);
    this.position++;
    return token;
  }

  private fail(expected: string): never {
    const { text, offset } = this.peek();
    throw new SyntaxProblem(offset, wording.unexpectedToken(text, expected));
  }
}
