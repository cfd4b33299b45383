// opa-wasm's types describe its CommonJS entry. As an ES module it has all that only under `default`.
import * as entry from '@open-policy-agent/opa-wasm';

export const { loadPolicySync, LoadedPolicy } = (entry as unknown as { default: typeof entry }).default;
export type LoadedPolicy = ReturnType<typeof loadPolicySync>;
