// What `tollgate.dev` policies have beyond Kubernetes' environment.
import { jsonPatchFunctions, kubernetesFunctions } from './kubernetes.js';
import { declare } from './signature.js';

export const tollgateFunctions = declare(kubernetesFunctions, jsonPatchFunctions, {
  selects: 'dyn.(dyn) -> bool',
  matchesGlob: 'string.(T) -> bool for T in string list(string)',
  editDistance: '(string, string) -> int',
  merge: 'map(K, A).(map(K, B)) -> map(K, dyn)',
  without: 'map(K, V).(list(K)) -> map(K, V)',
  keys: 'map(K, V).() -> list(K)',
  values: 'map(K, V).() -> list(V)',
  now: '() -> timestamp',
  lookup: '(string, string, string, string) -> optional(dyn)',
  lookupAll: '(string, string, string) -> list(dyn)',
  mutatedOldObject: '() -> dyn',
  toJson: '(dyn) -> string',
  sha256: '(T) -> string for T in string bytes',
  keyedDigest: '(T) -> optional(string) for T in string bytes',
  'base64.encode': '(bytes) -> string',
  'base64.decode': '(string) -> bytes',
  requirements: '(dyn) -> tollgate.Requirements',
  intersect: 'tollgate.Requirements.(tollgate.Requirements) -> tollgate.Requirements',
  compress: 'tollgate.Requirements.() -> tollgate.Requirements',
  conflicts: 'tollgate.Requirements.() -> list(string); tollgate.Requirements.(tollgate.Requirements) -> list(string)',
  satisfiable: 'tollgate.Requirements.() -> bool',
  allows: 'tollgate.Requirements.(dyn) -> bool',
  labelKeys: 'tollgate.Requirements.() -> list(string)',
  expressions: 'tollgate.Requirements.() -> list(dyn)',
});
