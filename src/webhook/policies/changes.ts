// Takes as many changes to a set of policies as can be taken, so that a bad one holds back only itself.
import { InputError, messageOf, type Diagnostic } from '../../documents/diagnostic.js';

/** By the name of the file or object, which is also the `file` of its diagnostics. */
export type Sources<Version> = ReadonlyMap<string, Version>;

export interface Selection<Version, Built> {
  inForce: Sources<Version>;
  built: Built;
  rejected: Map<string, Diagnostic[]>;
}

/** Throws only if `base` cannot be built and the changes do not mend it. */
export async function takeChanges<Version, Built>(
  base: Sources<Version>,
  changes: Sources<Version>,
  build: (versions: Version[]) => Promise<Built>,
): Promise<Selection<Version, Built>> {
  const rejected = new Map<string, Diagnostic[]>();
  const attempt = async (from: Sources<Version>, names: readonly string[]) => {
    const inForce = new Map(from);
    // Changes go last: of two definitions of a name, the later is blamed.
    for (const name of names) inForce.delete(name);
    for (const name of names) inForce.set(name, changes.get(name) as Version);
    try {
      return { inForce, built: await build([...inForce.values()]), rejected };
    } catch (error) {
      return errorsOf(error);
    }
  };

  let pending = [...changes.keys()];
  while (pending.length > 0) {
    const result = await attempt(base, pending);
    if (!Array.isArray(result)) return result;
    for (const name of pending) {
      const own = result.filter(({ position }) => position?.file === name);
      if (own.length > 0) rejected.set(name, own);
    }
    if (!pending.some((name) => rejected.has(name))) break;
    pending = pending.filter((name) => !rejected.has(name));
  }

  // The errors name none of the changes, as when one breaks a policy that relies on it. Halving finds which.
  let selection: Selection<Version, Built> = { inForce: base, built: await build([...base.values()]), rejected };
  const add = async (names: string[]): Promise<void> => {
    const result = await attempt(selection.inForce, names);
    if (!Array.isArray(result)) selection = result;
    else if (names.length === 1) rejected.set(names[0] as string, result);
    else for (const half of [names.slice(0, names.length >> 1), names.slice(names.length >> 1)]) await add(half);
  };
  if (pending.length > 0) await add(pending);
  return selection;
}

export function errorsOf(error: unknown): Diagnostic[] {
  if (error instanceof InputError) return error.diagnostics.filter(({ severity }) => severity === 'error');
  return [{ severity: 'error', message: messageOf(error) }];
}
