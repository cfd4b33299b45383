// The functions that Kyverno has beyond Kubernetes, and what each is lowered to.
import type { Expr } from '../../cel/ast.js';
import { constant, list } from '../../cel/build.js';
import { declare, kubernetesFunctions, type Declarations } from '../../cel/declarations/index.js';
import { internalCel, type Problem } from '../../cel/expression.js';
import { mapChildren } from '../../cel/walk.js';
import type { Dialect } from '../admission/scope.js';
import { REFUSED_FUNCTIONS } from './refusals.js';

/** One without `means` is the host function of its first name. In `means`, the arguments are `a` to `d`. */
interface Helper {
  names: string[];
  signature: string;
  means?: string;
}

const helper = (names: string, signature: string, means?: string): Helper => ({
  names: names.split(' '),
  signature,
  means,
});
const each = (names: string, signature: string): Helper[] => names.split(' ').map((name) => helper(name, signature));
const arities = (least: number, most: number): string =>
  Array.from({ length: most - least + 1 }, (_, more) => `(${Array(least + more).fill('dyn')}) -> dyn`).join('; ');

/** The arguments of `Get` and `List`, which begin with an API version and a resource or with what `ToGVR` gave. */
const TYPE_THEN_REST = `cel.bind(@given, given, type(@given[0]) != string ? @given :
  [{'apiVersion': @given[0], 'resource': @given[1]}] + @given.slice(2, size(@given)))`;

function resourceHelpers(namespaced: boolean): Helper[] {
  const reading = (body: string): string => `cel.bind(@args, ${TYPE_THEN_REST}, ${body})`;
  const [namespace, next] = namespaced ? ['home', 1] : ['@args[1]', 2];
  // The namespace is ignored for a cluster-scoped type, which a namespaced policy may not read.
  const isVisible = namespaced ? `@one.?metadata.?namespace.orValue('') == home` : 'true';
  return [
    helper(
      'resource.Get resource.get',
      arities(next + 1, next + 2),
      reading(`cel.bind(@one, @object(@args[0], ${namespace}, @args[${next}]), ${isVisible} ? @one : null)`),
    ),
    helper(
      'resource.List resource.list',
      arities(next, next + 2),
      reading(`{'items': @objects(@args[0], ${namespace}).filter(@one, ${isVisible} && (size(@args) == ${next} ||
        {'matchLabels': @args[${next}]}.selects(@at(@one, ['metadata', 'labels']).orValue(null))))}`),
    ),
    helper('resource.ToGVR resource.toGVR', '(string, string) -> kyverno.GVR', `{'apiVersion': a, 'kind': b}`),
  ];
}

const HELPERS: readonly Helper[] = [
  helper('image parseImageReference', '(string) -> Image'),
  helper('isImage', '(string) -> bool'),
  helper('containsDigest', 'Image.() -> bool'),
  ...each('registry repository identifier tag digest', 'Image.() -> string'),
  helper(
    'parseServiceAccount user.parseServiceAccount',
    '(string) -> map(string, string)',
    `cel.bind(@parts, a.split(':', 4), size(@parts) == 4 && @parts[0] == 'system' && @parts[1] == 'serviceaccount'
      ? {'Namespace': @parts[2], 'Name': @parts[3]} : {'Namespace': '', 'Name': ''})`,
  ),
  ...['md5', 'sha1', 'sha256'].map((name) => helper(`${name} hash.${name}`, '(string) -> string')),
  helper('base64.encode', '(bytes) -> string'),
  helper('base64.decode', '(string) -> bytes'),
  helper('gzip.compress', '(string) -> bytes'),
  helper('gzip.decompress', '(bytes) -> string'),
  helper('json.marshal', '(dyn) -> string'),
  ...each('json.unmarshal yaml.parse x509.decode', '(string) -> dyn'),
  helper(
    'listObjToMap transform.listObjToMap',
    '(list(dyn), list(dyn), string, string) -> map(string, dyn)',
    `cel.bind(@keys, a.map(@one, @one[c]), cel.bind(@values, b, size(@keys) != size(@values)
      ? @fail('the two lists differ in length')
      : @keys.transformMapEntry(@index, @key, @keys.lastIndexOf(@key) == @index, {@key: @values[@index][?d].orValue(null)})))`,
  ),
  helper('time.now', '() -> timestamp', 'now()'),
  helper('time.truncate', '(timestamp, duration) -> timestamp'),
  helper(
    'time.toCron',
    '(timestamp) -> string',
    `cel.bind(@time, a, [@time.getMinutes(), @time.getHours(), @time.getDate(), @time.getMonth() + 1,
      @time.getDayOfWeek()].map(@field, string(@field)).join(' '))`,
  ),
  helper('regex.replace', '(string, string, string) -> string; (string, string, string, int) -> string'),
  helper('regex.extract', '(string, string) -> optional(string)'),
  helper('regex.extractAll', '(string, string) -> list(string)'),
  ...[
    ['greatest', 'max'],
    ['least', 'min'],
  ].map(([name, method]) =>
    helper(
      `math.${name}`,
      arities(1, 16),
      `cel.bind(@given, given, (type(@given[0]) == list ? @given[0] : @given).${method}())`,
    ),
  ),
  helper('math.round', '(double) -> double; (double, int) -> double'),
  ...each('math.ceil math.floor math.trunc', '(double) -> double'),
  ...each('math.isInf math.isNaN math.isFinite', '(double) -> bool'),
  ...each('math.abs math.sign', '(T) -> T for T in int uint double'),
  helper('math.sqrt', '(T) -> double for T in int uint double'),
  helper('math.bitNot', '(T) -> T for T in int uint'),
  ...each('math.bitAnd math.bitOr math.bitXor', '(T, T) -> T for T in int uint'),
  ...each('math.bitShiftLeft math.bitShiftRight', '(T, int) -> T for T in int uint'),
];

const REFUSALS = new Map(
  Object.entries(REFUSED_FUNCTIONS).flatMap(([reason, names]) => names.map((name) => [name, reason] as const)),
);

/** `namespace` is that of a namespaced policy, whose `resource` functions take none. */
export function kyvernoFunctions(namespace: string | undefined): {
  functions: Declarations;
  translate: Dialect['translate'];
} {
  const helpers = new Map(
    [...HELPERS, ...resourceHelpers(namespace !== undefined)].flatMap((one) => one.names.map((name) => [name, one])),
  );
  const functions = {
    ...declare(
      kubernetesFunctions,
      Object.fromEntries([...helpers].map(([name, { signature }]) => [name, signature])),
      Object.fromEntries([...REFUSALS.keys()].map((name) => [name, arities(0, 4)])),
    ),
    // Kyverno allows it on a value that is no optional.
    orValue: 'dyn.(dyn) -> dyn',
  };

  const translate = (written: Expr, complain: (problem: Problem) => void): Expr => {
    const expr = mapChildren(written, (child) => translate(child, complain));
    if (expr.kind !== 'call') return expr;
    const { name, args, offset } = expr;
    const help = REFUSALS.get(name);
    if (help) complain({ offset, message: `the function \`${name}\` is not supported`, help });
    const { names: [hostName = name] = [], means } = helpers.get(name) ?? {};
    if (means === undefined) return { ...expr, name: hostName };
    const holes = Object.fromEntries(args.map((arg, position) => [String.fromCharCode(97 + position), arg]));
    return internalCel(means, { ...holes, given: list(args), home: constant(namespace ?? '') });
  };
  return { functions, translate };
}
