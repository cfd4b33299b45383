// Every case that is skipped or fails, and why. A case belongs to the first entry that names it or its section.

const MESSAGE = /TestAllTypes|GlobalEnum|google\.protobuf\.(?!Timestamp|Duration)|"wrapper"|"wellKnown":"ANY"/;

/**
 * `skipped` cases are not run. `differs` cases are run and must not pass: the end-to-end tests put each to an API
 * server, which answers as Tollgate does. Only `fails` cases stay in the count, and they must not pass either.
 */
export const exceptions = [
  {
    status: 'skipped',
    reason: 'needs a protobuf message',
    matches: (one) => MESSAGE.test(JSON.stringify([one.expr, one.typeEnv, one.bindings, one.value])),
    paths: ['proto2', 'proto3', 'proto2_ext', 'enums'],
  },
  { status: 'skipped', reason: 'needs an extension that Kubernetes lacks', paths: ['math_ext', 'block_ext'] },
];

export function exceptionFor(one) {
  const names = (path) => one.path === path || one.path.startsWith(`${path}/`);
  return exceptions.find(({ paths, matches }) => paths.some(names) || matches?.(one));
}
