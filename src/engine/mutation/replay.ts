// What the policies would do to an UPDATE that changed nothing, which tells their changes from the requester's.
import type { Json } from '../../documents/json.js';
import { Draft } from './draft.js';
import type { Hearing } from '../hearing.js';
import type { PolicyModule } from '../policy-module.js';
import { Passes } from './passes.js';

/** The old object as the mutations would leave it, or null. `hearing` is a new one, of the mutating phase. */
export async function replay(modules: readonly PolicyModule[], input: ArrayBuffer, hearing: Hearing): Promise<Json> {
  // A host function calls this, so its module is still running.
  await Promise.resolve();
  const draft = new Draft(input, hearing);
  const { old } = draft;
  if (!old) return null;
  draft.change(old);
  return (await new Passes(draft.input, hearing).run(modules)).object ?? old;
}
