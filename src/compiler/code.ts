// One function's instructions. Every local and every operand is a 32-bit word.
import { Op, Type, concatenate, signed, unsigned } from './binary.js';
import { runtimeExport } from './runtime.js';

export class Code {
  private readonly bytes: number[] = [];
  private localsInUse: number;
  private localCount: number;

  constructor(readonly arity = 0) {
    this.localsInUse = this.localCount = arity;
  }

  /** An instruction, with its immediate if it has one. */
  emit(op: number, immediate?: number): this {
    this.bytes.push(op);
    if (immediate !== undefined) unsigned(immediate, this.bytes);
    return this;
  }

  constant(value: number): this {
    this.bytes.push(Op.i32Const);
    signed(value, this.bytes);
    return this;
  }

  get(local: number): this {
    return this.emit(Op.localGet, local);
  }

  set(local: number): this {
    return this.emit(Op.localSet, local);
  }

  tee(local: number): this {
    return this.emit(Op.localTee, local);
  }

  /** Replaces the top operand with whether it is `value`. */
  is(value: number): this {
    return this.constant(value).emit(Op.i32Eq);
  }

  callRuntime(name: string): this {
    return this.emit(Op.call, runtimeExport(name));
  }

  /** Takes a condition, and leaves what one of the branches does. */
  choose(whenTrue: () => unknown, whenFalse: () => unknown): this {
    this.emit(Op.if, Type.i32);
    whenTrue();
    this.emit(Op.else);
    whenFalse();
    return this.emit(Op.end);
  }

  /** Keeps the top operand unless it is 0, in which case it leaves what `fallback` does. */
  orElse(fallback: () => unknown): this {
    return this.withLocals((take) => {
      const value = take();
      this.tee(value).choose(() => this.get(value), fallback);
    });
  }

  /** Locals taken inside `body` are free again after it. */
  withLocals(body: (take: () => number) => void): this {
    const before = this.localsInUse;
    body(() => {
      this.localCount = Math.max(this.localCount, ++this.localsInUse);
      return this.localsInUse - 1;
    });
    this.localsInUse = before;
    return this;
  }

  finish(): Uint8Array {
    return concatenate([[1, ...unsigned(this.localCount - this.arity), Type.i32], this.bytes, [Op.end]]);
  }
}
