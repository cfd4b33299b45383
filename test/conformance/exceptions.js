// Every case that is skipped or fails, and why. A case belongs to the first entry that names it or its section.

const MESSAGE =
  /TestAllTypes|GlobalEnum|NullValue\.|google\.protobuf\.(?!Timestamp|Duration)|"wrapper"|"wellKnown":"ANY"/;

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
  {
    status: 'differs',
    reason: 'Kubernetes has an earlier `format`, which quotes inside lists and prints numbers for a locale',
    paths: [
      'scientific notation formatting clause',
      'scientific notation formatting clause in a string variable',
      'default precision for scientific notation',
      'NaN support for scientific notation',
      'positive infinity support for scientific notation',
      'negative infinity support for scientific notation',
      'NaN support for decimal',
      'positive infinity support for decimal',
      'negative infinity support for decimal',
      'positive infinity support for fixed-point',
      'negative infinity support for fixed-point',
      'list support for string',
      'map support for string',
      'map support (all key types)',
      'dyntype support for scientific notation',
      'dyntype NaN/infinity support',
      'dyntype support for lists',
      'dyntype support for maps',
    ].map((name) => `string_ext/format/${name}`),
  },
  { status: 'differs', reason: 'Kubernetes has no field names in backticks', paths: ['fields/quoted_map_fields'] },
  {
    status: 'differs',
    reason: 'Kubernetes takes any key in a map literal, and a repeated one',
    paths: ['map_key_float', 'map_value_repeat_key', 'map_value_repeat_key_heterogeneous'].map(
      (name) => `fields/qualified_identifier_resolution/${name}`,
    ),
  },
  {
    status: 'differs',
    reason: 'in Kubernetes, an optional field of null or a number is absent, not an error',
    paths: ['optionals/optionals/map_null_entry_no_such_key', 'optionals/optionals/map_present_key_invalid_field'],
  },
  {
    status: 'differs',
    reason: 'in Kubernetes, a search from past the end of a string gives -1',
    paths: ['string_ext/value_errors/indexof_out_of_range', 'string_ext/value_errors/lastindexof_out_of_range'],
  },
  {
    status: 'differs',
    reason: 'in Kubernetes, `getMilliseconds` gives the whole duration',
    paths: ['timestamps/duration_converters/get_milliseconds'],
  },
  {
    status: 'fails',
    reason: 'names are not looked up in a container, which no policy can set',
    paths: ['namespace/namespace'],
  },
  {
    status: 'fails',
    reason: 'a list of an optional and null is typed as cel-go types it',
    paths: ['type_deductions/legacy_nullable_types/null_assignable_to_abstract_parameter_candidate'],
  },
];

export function exceptionFor(one) {
  const names = (path) => one.path === path || one.path.startsWith(`${path}/`);
  return exceptions.find(({ paths, matches }) => paths.some(names) || matches?.(one));
}
