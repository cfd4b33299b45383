import type { Json } from '../documents/json.js';
import type { Declarations } from './declarations/signature.js';
import type { CelType } from './types.js';

/** What an expression may use. With only the two required fields, the rules are Kubernetes' own. */
export interface Environment {
  /** A name may have dots, as `authorizer.requestResource`. It then becomes one identifier. */
  variables: Readonly<Record<string, CelType>>;
  functions: Declarations;
  /** Variables whose values are known. They are folded, and have the type in `variables`, or else `dyn`. */
  constants?: Readonly<Record<string, Json>>;
  /** The types that a message literal such as `JSONPatch{…}` can build. */
  messageType?: (name: string) => CelType | undefined;
  /** Enables the macro `cel.bind`. */
  celBind?: boolean;
  /** A list or map literal may hold values of several types. */
  mixedLiterals?: boolean;
  /** An object may be used wherever a map or another object can. */
  objectsAreMaps?: boolean;
}
