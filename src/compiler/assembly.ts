// What has been compiled so far: functions, the table of expressions, constants and the host functions that they call.
import { Code } from './code.js';
import { Constants } from './constants.js';
import { PARSE_DOUBLE, READ_CLOCK } from './layout.js';
import type { Addition } from './link.js';
import { CLOCK_FUNCTION } from './manifest.js';
import { compileRegex } from './regex.js';
import { RUNTIME_FUNCTIONS } from './runtime-functions.js';
import { loadRuntime } from './runtime.js';

export class Assembly {
  readonly constants = new Constants();
  readonly functions: Addition['functions'] = [];
  readonly table: number[] = [];
  /** The number by which the module calls each host function. */
  readonly hostFunctions = new Map<string, number>([
    ['@double', PARSE_DOUBLE],
    [CLOCK_FUNCTION, READ_CLOCK],
  ]);
  /** Those of them that the runtime has no overload of. */
  readonly requiredHostFunctions = new Set<string>();

  private readonly dispatchers = new Map<string, number>();
  private readonly automata = new Map<string, number | undefined>();
  private readonly pending: { place: number; write: (code: Code) => void }[] = [];

  /** Gives an expression its place in the table. Writing it later keeps a long chain of definitions off the stack. */
  addExpression(write: (code: Code) => void): number {
    this.pending.push({ place: this.table.push(0) - 1, write });
    return this.table.length;
  }

  writePendingExpressions(): void {
    for (let next = this.pending.pop(); next; next = this.pending.pop()) {
      const code = new Code();
      next.write(code);
      this.table[next.place] = this.addFunction(code);
    }
  }

  automaton(pattern: string): number | undefined {
    if (!this.automata.has(pattern)) this.automata.set(pattern, compileRegex(this.constants, pattern));
    return this.automata.get(pattern);
  }

  /** The index of a function that tries the runtime's overloads of a CEL function, and then the host's. */
  dispatcher(name: string, arity: number): number {
    const signature = `${name}/${arity}`;
    let index = this.dispatchers.get(signature);
    if (index === undefined) {
      index = this.addFunction(this.writeDispatcher(name, arity, RUNTIME_FUNCTIONS[signature]));
      this.dispatchers.set(signature, index);
    }
    return index;
  }

  private writeDispatcher(name: string, arity: number, runtimeExport: string | undefined): Code {
    const id = this.hostFunctions.get(name) ?? this.hostFunctions.size;
    this.hostFunctions.set(name, id);
    const code = new Code(arity);
    const callHost = (): Code => {
      code.constant(arity).callRuntime('newList');
      for (let argument = 0; argument < arity; argument++) code.get(argument).callRuntime('push');
      return code.constant(id).callRuntime('callHost');
    };
    if (runtimeExport === undefined) {
      this.requiredHostFunctions.add(name);
      return callHost();
    }
    for (let argument = 0; argument < arity; argument++) code.get(argument);
    return code.callRuntime(runtimeExport).orElse(callHost);
  }

  private addFunction(code: Code): number {
    return loadRuntime().functionCount + this.functions.push({ arity: code.arity, body: code.finish() }) - 1;
  }
}
