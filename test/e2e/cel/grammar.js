// Well-typed expressions, by type. `«int»` stands for any expression of that type, and `«"url»` for one of `texts`.
// `[x][0]` keeps an argument from being checked, or converted, while the policy is compiled.
// An optional entry is never plain `dyn`, on which the API server's checker panics.
const choices = (text) => text.trim().split(/\s*(?:\n| ¦ )\s*/);
const each = (names, template) => names.split(' ').flatMap((name) => choices(template.replaceAll('§', name)));

const ORDERED = 'int uint double string bytes bool timestamp duration';

export const leaves = {
  bool: choices(
    'true ¦ false ¦ object.spec.enabled ¦ object.spec.paused ¦ has(object.spec.nothing) ¦ has(object.spec.no)',
  ),
  int: choices(`0 ¦ 1 ¦ 2 ¦ 3 ¦ 7 ¦ (-1) ¦ (-5) ¦ 80 ¦ 1000000 ¦ 9223372036854775807 ¦ (-9223372036854775808)
    object.spec.replicas ¦ object.spec.large ¦ object.spec.ports[1] ¦ object.spec.counts.c`),
  index: choices('0 ¦ 0 ¦ 1 ¦ 1 ¦ 2 ¦ 3 ¦ 5 ¦ (-1)'),
  uint: choices('0u ¦ 1u ¦ 2u ¦ 3u ¦ 255u ¦ 9223372036854775808u ¦ 18446744073709551615u'),
  double: choices(`0.0 ¦ (-0.0) ¦ 0.5 ¦ 1.0 ¦ 2.5 ¦ 3.0 ¦ (-1234.5678) ¦ 1e6 ¦ 1e-5 ¦ 0.1 ¦ 1e300 ¦ 9007199254740992.0
    9223372036854775808.0 ¦ (1.0 / 0.0) ¦ (0.0 / 0.0) ¦ object.spec.ratio ¦ object.spec.weights[2]`),
  string: choices(`«"text» ¦ «"text» ¦ «"text» ¦ «"text» ¦ object.spec.text ¦ object.metadata.name
    object.spec.containers[0].image ¦ object.metadata.labels['example.com/team']`),
  bytes: choices(String.raw`b'' ¦ b'a' ¦ b'ab' ¦ b'\xff\x00' ¦ b'é' ¦ b'\xed\xa0\x80'`),
  timestamp: choices(`timestamp('2024-03-10T09:59:59.999Z') ¦ timestamp('1999-12-31T23:30:00-01:00') ¦ timestamp(0)
    timestamp('2024-12-31T20:00:00.000001Z') ¦ timestamp([«"timestamp»][0])`),
  duration: choices(
    `duration('0s') ¦ duration('90m') ¦ duration('-1.5s') ¦ duration('8760h') ¦ duration([«"duration»][0])`,
  ),
  ints: choices(
    '[1, 2, 3] ¦ [3, 1, 3, 2] ¦ [7] ¦ [0].filter(x, false) ¦ object.spec.ports.map(x, x + 0) ¦ object.spec.ports',
  ),
  strings: choices(
    "['a', 'b'] ¦ ['b', '', 'é', 'b'] ¦ object.spec.args ¦ object.spec.containers.map(c, string(c.name))",
  ),
  map: choices("{'a': 1, 'b': 2} ¦ {'web': 0} ¦ object.spec.counts"),
  optional: choices('optional.of(1) ¦ object.spec.?replicas ¦ object.spec.?no ¦ object.spec.containers[?1].port'),
  dyn: choices(`object.spec.mixed[«index»] ¦ object.spec.nothing ¦ object.spec.mixed ¦ object.spec.no ¦ object.spec.limits
    object.spec.containers[1] ¦ object.spec.none ¦ oldObject`),
  quantity: choices(`quantity(«"quantity») ¦ quantity('250m') ¦ quantity('2Gi') ¦ quantity('1500') ¦ quantity('3k')
    quantity(object.spec.limits.memory)`),
  semver: choices(
    `semver(«"semver», true) ¦ semver('1.0.0') ¦ semver('1.0.0-rc.1') ¦ semver('1.0.0-rc.a') ¦ semver('1.10.0+b')`,
  ),
  ip: choices(`ip(«"ip») ¦ ip('10.1.2.3') ¦ ip('2001:db8::1') ¦ ip('fe80::1') ¦ ip('127.0.0.1')`),
  cidr: choices(
    `cidr(«"cidr») ¦ cidr('10.1.0.9/16') ¦ cidr('2001:db8::/32') ¦ cidr('0.0.0.0/0') ¦ cidr('10.1.2.0/24')`,
  ),
  url: choices(`url(«"url») ¦ url('https://u@example.com:8443/a%2Fb?x=1&x=2') ¦ url('/a b')`),
};

export const branches = {
  bool: [
    ...each(ORDERED, '(«§» < «§») ¦ («§» >= «§») ¦ («§» == «§») ¦ [«§», «§», «§»].isSorted()'),
    ...each('< <= > >=', '(«int» § «double») ¦ («uint» § «int») ¦ («double» § «uint») ¦ («dyn» § «dyn»)'),
    ...each('ints strings map optional dyn semver ip cidr url', '(«§» == «§») ¦ («§» != «§»)'),
    ...each('contains startsWith endsWith', '«string».§(«string»)'),
    ...each('contains equivalent intersects', 'sets.§(«ints», «ints») ¦ sets.§([«dyn», «dyn»], [«dyn»])'),
    ...each('all exists exists_one', '«ints».§(x, x / «int» > 0) ¦ «strings».§(s, s < «string» || «bool»)'),
    ...each('all exists existsOne', '«ints».§(i, x, i < x && «bool») ¦ «map».§(k, x, k == «string» || x > «int»)'),
    ...each('isLessThan isGreaterThan', '«quantity».§(«quantity») ¦ «semver».§(«semver»)'),
    ...each('isLoopback isGlobalUnicast isLinkLocalUnicast isLinkLocalMulticast isUnspecified', '«ip».§()'),
    ...choices(`(!«bool») ¦ («bool» && «bool») ¦ («bool» || «bool») ¦ («bool» && «bool» || «bool») ¦ («bool» ? «bool» : «bool»)
      («int» in «ints») ¦ («string» in «map») ¦ («dyn» in object.spec.mixed) ¦ «optional».hasValue() ¦ «quantity».isInteger()
      «string».matches([«"pattern»][0]) ¦ «string».matches(«"pattern»)
      «cidr».containsIP(«ip») ¦ «cidr».containsCIDR(«cidr») ¦ (type(«dyn») == type(«dyn»))
      isURL(«string» + «"url») ¦ isQuantity(«"quantity» + «"quantity») ¦ isSemver(«"semver» + «"semver», «bool») ¦ isIP(«"ip» + «"ip»)
      optional.ofNonZeroValue(«dyn»).hasValue() ¦ format.qualifiedName().validate(«string»).hasValue()
      object.spec.containers.exists(c, c.?securityContext.privileged.orValue(«bool»))`),
  ],
  int: [
    ...each('+ - * / %', '(«int» § «int»)'),
    ...each('string bytes ints map', 'size(«§»)'),
    ...each('uint double timestamp duration', 'int([«§»][0])'),
    ...each('indexOf lastIndexOf', '«string».§(«string») ¦ «string».§(«string», «index») ¦ «ints».§(«int»)'),
    ...each('sum min max', '«ints».§()'),
    ...each('FullYear Month DayOfYear DayOfMonth Date DayOfWeek', '«timestamp».get§(«"zone»)'),
    ...each('Hours Minutes Seconds Milliseconds', '«timestamp».get§() ¦ «duration».get§() ¦ «timestamp».get§(«"zone»)'),
    ...choices(`(-(«int»)) ¦ «ints»[«index»] ¦ «map»[«string»] ¦ «optional».orValue(«int») ¦ «optional».value()
      («bool» ? «int» : «int») ¦ «quantity».asInteger() ¦ sign(«quantity») ¦ «quantity».compareTo(«quantity»)
      «semver».compareTo(«semver») ¦ «semver».minor() ¦ «ip».family() ¦ «cidr».prefixLength()`),
  ],
  uint: [...each('+ - * / %', '(«uint» § «uint»)'), ...each('int double', 'uint([«§»][0])'), '[«uint», «uint»].sum()'],
  double: [
    ...each('+ - * /', '(«double» § «double»)'),
    ...each('int uint "number', 'double([«§»][0])'),
    ...each('sum min max', '[«double», «double»].§()'),
    ...choices('(-(«double»)) ¦ «quantity».asApproximateFloat()'),
  ],
  string: [
    ...each('int uint double bool bytes timestamp duration ip cidr dyn', 'string([«§»][0])'),
    ...each('lowerAscii upperAscii trim', '«string».§()'),
    ...each('%s %f %.2f %.0f %e', "'§'.format([«double»])"),
    ...each('%d %x %o %b', "'§'.format([«int»])"),
    ...each('getScheme getHost getHostname getPort getEscapedPath', '«url».§()'),
    ...choices(`(«string» + «string») ¦ «string».charAt(«index») ¦ «string».substring(«index») ¦ «strings».join(«string»)
      «string».substring(«index», «index») ¦ «string».replace(«string», «string») ¦ «string».replace(«string», «string», «index»)
      «string».find([«"pattern»][0]) ¦ strings.quote(«string») ¦ «strings».max() ¦ «strings»[«index»]
      '%s and %s'.format([«dyn», [«double», «string», «duration»]])`),
  ],
  bytes: choices('(«bytes» + «bytes») ¦ bytes(«string»)'),
  timestamp: choices('(«timestamp» + «duration») ¦ («timestamp» - «duration») ¦ [«timestamp», «timestamp»].min()'),
  duration: choices(`(«duration» + «duration») ¦ («duration» - «duration») ¦ («timestamp» - «timestamp»)
    [«duration», «duration»].sum() ¦ [«duration», «duration»].max()`),
  ints: choices(`[«int», «int»] ¦ («ints» + «ints») ¦ «ints».map(x, x * «int») ¦ «ints».filter(x, x < «int»)
    «ints».map(x, «bool», x - 1) ¦ «ints».transformList(i, x, i + x) ¦ [?«optional».or(optional.none()), «int»] ¦ «strings».map(s, size(s))
    «ints».sort() ¦ «ints».reverse() ¦ «ints».distinct() ¦ «ints».slice(«index», «index») ¦ [«ints», «ints»].flatten()
    lists.range(«index») ¦ «ints».sortBy(x, x % 3) ¦ optional.unwrap([«optional», «optional»])`),
  strings:
    choices(`[«string», «string»] ¦ «string».split(«string») ¦ «string».split(«string», «index») ¦ «strings».sort()
    «string».findAll([«"pattern»][0]) ¦ «string».findAll([«"pattern»][0], «index») ¦ «map».map(k, k).sort()`),
  map: choices(`{«string»: «int»} ¦ {'a': «int», ?'b': «optional».or(optional.none())} ¦ «map».transformMap(k, x, x + «int»)
    «map».transformMap(k, x, x > «int», size(k)) ¦ «map».transformMapEntry(k, x, {k + «string»: x})`),
  optional:
    choices(`optional.of(«int») ¦ optional.ofNonZeroValue(«int») ¦ «ints»[?«index»] ¦ «map»[?«string»] ¦ «map».?a
    «optional».or(«optional») ¦ «optional».optMap(x, x + «int») ¦ «optional».optFlatMap(x, «ints»[?x]) ¦ «ints».first() ¦ «ints».last()`),
  dyn: [
    ...each(`${ORDERED} ints strings map`, 'dyn(«§»)'),
    ...each('+ - *', 'dyn(«dyn» § «dyn»)'),
    '«dyn»[[«dyn»][0]]',
  ],
  quantity: each('add sub', '«quantity».§(«quantity») ¦ «quantity».§(«int»)'),
  ip: ['«cidr».ip()'],
  cidr: ['«cidr».masked()'],
};
