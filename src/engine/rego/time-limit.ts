import { createContext, Script, type Context } from 'node:vm';

/** Evaluation holds the event loop, so one rule may not have all of a long deadline. */
const MOST_MILLISECONDS = 2000;

let runner: { script: Script; context: Context } | undefined;

/**
 * Runs `work`, and interrupts it if need be. A module of OPA's counts no cost, so only V8 can stop it. It gets half
 * of the time that is left, which leaves the other policies their turn.
 */
export function withinDeadline<T>(deadline: number, work: () => T): T {
  const timeout = Math.floor(Math.min(MOST_MILLISECONDS, (deadline - performance.now()) / 2));
  if (timeout < 1) throw new Error('the deadline passed before the Rego could run');
  runner ??= { script: new Script('work()'), context: createContext({}) };
  runner.context.work = work;
  try {
    return runner.script.runInContext(runner.context, { timeout, displayErrors: false }) as T;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new Error(`Rego was stopped after running for ${timeout} ms`, { cause: error });
  } finally {
    runner.context.work = undefined;
  }
}
