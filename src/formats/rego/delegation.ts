// What every format that holds Rego does to make rules of it.
import { createHash } from 'node:crypto';
import { InputError, type Diagnostic, type Position } from '../../documents/diagnostic.js';
import type { Operation } from '../../kubernetes/admission.js';
import type { Report } from '../format.js';
import { missingBuiltins, readModule, refusalOfBuiltin } from './module.js';
import { mentions, readingsOf, type Outline } from './outline.js';

export interface CheckedModule {
  /** Its name among the rule set's modules. */
  key: string;
  bytes: Uint8Array;
  entrypoints: string[];
}

/** Throws InputError, pointing at the call, for each built-in that would be missed when the module runs. */
export function checkModule(bytes: Uint8Array, outlines: readonly Outline[], fallback: Position): CheckedModule {
  const module = readModule(bytes);
  const refusals = missingBuiltins(module).map((name): Diagnostic => {
    const position = readingsOf(outlines, ...name.split('.'))[0]?.position() ?? fallback;
    return { severity: 'error', message: refusalOfBuiltin(name), position };
  });
  if (refusals.length > 0) throw new InputError(refusals);
  return { key: `rego-${createHash('sha256').update(bytes).digest('hex')}`, bytes, entrypoints: module.entrypoints };
}

export const entrypointOf = (path: readonly string[]): string => path.map(encodeURIComponent).join('/');

export const readsAuthor = (outlines: readonly Outline[]): boolean => mentions(outlines, 'userInfo');

/**
 * OPA and Gatekeeper leave the operations to the webhook configuration, where CREATE and UPDATE are the custom. A
 * policy that never names another was not written for it, and would stop bad objects from being deleted.
 */
export function operationsFor(names: (word: string) => boolean): Operation[] {
  const operations: Operation[] = ['CREATE', 'UPDATE'];
  if (names('DELETE')) operations.push('DELETE');
  if (['CONNECT', 'PodExecOptions', 'PodAttachOptions', 'PodPortForwardOptions'].some(names))
    operations.push('CONNECT');
  return operations;
}

/** Runs one step of lowering, and reports what it refuses. */
export async function reporting<T>(report: Report, fallback: Position, step: () => Promise<T>): Promise<T | undefined> {
  try {
    return await step();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    for (const diagnostic of error.diagnostics) report({ ...diagnostic, position: diagnostic.position ?? fallback });
    return undefined;
  }
}
