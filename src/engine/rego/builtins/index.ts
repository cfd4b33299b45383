import type { HostBuiltinName } from '../../../formats/rego/module.js';
import type { Term } from '../terms.js';
import { BadOperand, type Builtin, type BuiltinContext } from './builtin.js';
import { collectionBuiltins } from './collections.js';
import { encodingBuiltins } from './encodings.js';
import { networkBuiltins } from './networks.js';
import { notationBuiltins } from './notations.js';
import { regexBuiltins } from './regex.js';
import { stringBuiltins } from './strings.js';
import { timeBuiltins } from './time.js';

export const BUILTINS: Record<HostBuiltinName, Builtin> = {
  ...collectionBuiltins,
  ...encodingBuiltins,
  ...networkBuiltins,
  ...notationBuiltins,
  ...regexBuiltins,
  ...stringBuiltins,
  ...timeBuiltins,
};

export function callBuiltin(builtin: Builtin, operands: Term[], context: BuiltinContext): Term | undefined {
  try {
    return builtin(operands, context);
  } catch (error) {
    if (error instanceof BadOperand) return undefined;
    throw error;
  }
}
