// An API server only hands back text, so both sides are given an expression that writes the value out.
import { checkExpression } from '#src/cel/expression.js';
import { kubernetesFunctions } from '#src/cel/declarations/index.js';
import { AUTHORIZER, DYN, RESOURCE_CHECK } from '#src/cel/types.js';

const environment = {
  functions: kubernetesFunctions,
  variables: { object: DYN, oldObject: DYN, authorizer: AUTHORIZER, 'authorizer.requestResource': RESOURCE_CHECK },
};

export const check = (source) => checkExpression(source, environment);

const fields = (value, ...methods) => `'%s'.format([[${methods.map((method) => `${value}.${method}()`).join(', ')}]])`;

function render({ name, parameters }, value, depth) {
  const inner = `v${depth}`;
  const renderInner = (source) => render(parameters.at(-1), source, depth + 1);
  switch (name) {
    case 'string':
      return `strings.quote(${value})`;
    case 'bytes':
      return `'%x'.format([${value}])`;
    case 'list':
      return `'[' + ${value}.map(${inner}, ${renderInner(inner)}).join(', ') + ']'`;
    case 'map':
      return `'%s'.format([${value}.transformMap(k${depth}, ${inner}, ${renderInner(inner)})])`;
    case 'optional':
      return `${value}.optMap(${inner}, 'of ' + ${renderInner(inner)}).orValue('none')`;
    case 'net.IP':
    case 'net.CIDR':
      return `string(${value})`;
    case 'kubernetes.Quantity':
      return `string(${value}.asApproximateFloat()) + (${value}.isInteger() ? ' = ' + string(${value}.asInteger()) : '')`;
    case 'kubernetes.Semver':
      return fields(value, 'major', 'minor', 'patch');
    case 'kubernetes.URL':
      return fields(value, 'getScheme', 'getHost', 'getHostname', 'getPort', 'getEscapedPath', 'getQuery');
    case 'kubernetes.authorization.Decision':
      return fields(value, 'allowed', 'reason', 'errored', 'error');
    default:
      return `'%s %s'.format([type(${value}), ${value}])`;
  }
}

/** `text` gives the value of `source` as a string. `accepted` is whether Tollgate's checker takes it. */
export function rendering(source) {
  const { type, problems } = check(source);
  return { text: `'<' + [${source}].map(v, ${render(type, 'v', 0)})[0] + '>'`, accepted: problems.length === 0 };
}
