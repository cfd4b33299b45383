// The algebra of node requirements.
import { isObject, type Json } from '../../documents/json.js';
import { Requirements, SELECTOR_FIELDS, type ExpressionInput, type Labels } from '../../kubernetes/requirements.js';
import { anyOf, anything, fail, opaque, overload } from './overloads.js';
import { Data, Opaque, toJson, type HostLibrary } from './values.js';

const REQUIREMENTS = 'tollgate.Requirements';

/** Two values are equal when they compress alike. The state keeps them as written, for messages. */
function requirementsValue(value: Requirements): Opaque {
  return new Opaque(REQUIREMENTS, JSON.stringify(value.compress().expressions()), JSON.stringify(value.expressions()));
}

const requirements = opaque(REQUIREMENTS, ({ state }) => Requirements.fromExpressions(JSON.parse(state as string)));

function read(source: Json): Requirements {
  if (typeof source === 'string') return Requirements.fromSelector(source);
  if (source === null || Array.isArray(source)) return Requirements.fromExpressions(source as ExpressionInput[] | null);
  if (!isObject(source)) return fail('requirements are made from a map, a list or a string');
  if (!SELECTOR_FIELDS.some((field) => typeof source[field] === 'object'))
    return Requirements.fromLabels(source as Labels);
  if (!isObject(source.matchLabels ?? {}) || !Array.isArray(source.matchExpressions ?? [])) {
    return fail('matchLabels must be a map, and matchExpressions a list');
  }
  return Requirements.fromSelector(source);
}

export const nodeRequirements: HostLibrary = {
  requirements: overload([anything], (source) => requirementsValue(read(toJson(source)))),
  intersect: overload([requirements, requirements], (left, right) => requirementsValue(left.intersect(right))),
  compress: overload([requirements], (own) => requirementsValue(own.compress())),
  conflicts: anyOf(
    overload([requirements], (own) => own.conflicts()),
    overload([requirements, requirements], (left, right) => left.conflicts(right)),
  ),
  satisfiable: overload([requirements], (own) => own.satisfiable()),
  allows: overload([requirements, anything], (own, labels) => {
    const given = toJson(labels) ?? {};
    return isObject(given) ? own.matches(given as Labels) : fail('labels must be a map');
  }),
  labelKeys: overload([requirements], (own) => own.keys()),
  expressions: overload([requirements], (own) => new Data(own.expressions().map((expression) => ({ ...expression })))),
};
