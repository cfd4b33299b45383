// Calls of the host built-ins, at their edges. `input` is {number: 7, text: "a", list: [1]}.
const each = (call, operands) => operands.map((operand) => call.replaceAll('@', () => operand));
const quoted = (words) => words.split('|').map((word) => JSON.stringify(word));

export const EXPRESSIONS = [
  ...each('sprintf("%v|%s|%d", [@, @, @])', [
    ...['{"b", "a", 1, null, [2], {"x": 1}, {3}, true}', 'set()', '{}', '{2: "a", "1": {"z", "y"}, [1]: null}'],
    ...[
      '9007199254740993',
      '-9223372036854775808',
      '123456789012345678901234567890',
      '1.0',
      '1.50',
      '1e3',
      '[1.0, 1e3]',
    ],
    ...['"<a> & \\"b\\""', '["<a> & \\"b\\"\\u0000\\u2028"]', '7 / 2', '9007199254740992 + 1'],
  ]),
  ...each('sprintf("@", [255, "hé", -3])', [
    ...[
      '%x %x %x',
      '%#X %#X %#X',
      '%o %q %#o',
      '%d %# x %d',
      '%d %.1X %d',
      '%b % x %#b',
      '%O %#q %08x',
      '%#v %#v %#v',
      '%[3]d %[1]d %d',
      '%[2]*[1]d',
    ],
    ...['%[3]*[1]d|', '%.[3]*[1]d', '%*s', '%d%', '%!', '%[0]d', '%[1]5d', '%5%', '%[x]d', '%+q %+q', '%w'],
  ]),
  'sprintf(input.number, [])',
  'sprintf("%v", input.text)',

  ...each('strings.any_prefix_match(@)', [
    '"ab", "a"',
    '["x", "ab"], {"c", "a"}',
    '[], "a"',
    'input.list, "a"',
    '"a", []',
  ]),
  ...each('strings.any_suffix_match(@)', ['{"ab"}, ["b"]', '"ab", "a"', '"a", input.number']),
  ...each('strings.count(@)', ['"aaaa", "aa"', '"é😀", ""', '"a", "b"']),
  ...each('indexof_n(@)', ['"😀aaa", "aa"', '"a", ""', '"a", "b"']),
  'glob.quote_meta("*.a?[b]{c,d}\\\\!")',
  'trace("note")',
  // These are compiled in, and reach the host only where OPA's Wasm is at fault.
  ...each('replace(@)', ['"1024", "", ""', '"ab", "", "-"', '"", "", "-"', '"aba", "a", ""', '"a", "", input.number']),
  ...each('concat(",", @)', ['{"b", "a", "c", "zz", "d"}', '["b", "a"]', 'set()', '{"a", input.number}']),
  ...['base64.decode(@)', 'base64url.decode(@)'].flatMap((call) => each(call, [...quoted('|YQ=='), 'input.number'])),
  ...each('base64.is_valid(@)', [...quoted('|YQ==|YQ|YQ=|Y Q==|YW\r\nI=\n|====|YQ==YQ==|a-_b'), 'input.number']),
  'strings.replace_n({"": "-"}, "ab")',

  ...each('regex.split(@)', [
    '",", "a,b,"',
    '"", "a😀c"',
    '"a*", "baaac"',
    '",", ""',
    '"", ""',
    '"(,)", ",a"',
    '"(", "a"',
  ]),
  ...each('regex.find_n(@)', [
    '"a.", "abacad", 2',
    '"a*", "baab", -1',
    '"a", "a", 0',
    '"^a", "aaa", -1',
    '"(?=a)", "a", 1',
  ]),
  ...each('regex.replace(@)', [
    '"abc", "(?P<x>b)", "[$1|${x}|$1x|$$|$9|$|$0]"',
    '"baac", "a*", "-"',
    '"ab", "(a)", "$1é|${é}"',
    '"ab", "(x)?b", "$1"',
  ]),

  'base64url.encode_no_pad("a?>>é")',
  'hex.encode("é")',
  ...each('hex.decode(@)', quoted('c3A9|c|zz|')),
  `urlquery.encode("a b+c/é~*'()!")`,
  ...each('urlquery.decode(@)', quoted('a+b%2F%C3%A9|%z|%')),
  ...['md5', 'sha1', 'sha256'].flatMap((name) => each(`crypto.${name}(@)`, ['"é"', 'input.number'])),
  ...['md5', 'sha1', 'sha256', 'sha512'].map((name) => `crypto.hmac.${name}("text", "key")`),
  ...each('crypto.hmac.equal("a", @)', quoted('a|b')),
  ...['unmarshal', 'is_valid'].flatMap((name) =>
    each(`yaml.${name}(@)`, [
      ...quoted('a: [yes, 0644, 1:30, 2020-01-01, ~, 1.5]|a: [||a: 1\n---\nb: 2|1: x|n: 9007199254740993|a: 1\na: 2'),
      ...quoted('a: &x {b: 1}\nc: {<<: *x, d: 2}|{"a": 1}|a: *missing|a: .inf|a: !!binary aGk=|a: 1e3'),
      ...quoted(
        '# c\n---\na: 1|\n---\na: 1|---\n---\na: 1|--- {a: 1}|--- &x\na: 1|--- a: 1|%YAML 1.1\n---\na: 1|# c|% c',
      ),
      ...quoted('---a: 1|a: 1\n---b: 2|a: 1\r---\rb: 2|a: 1\n...\n[|# c\r\n\r\n--- # d\r\na: 1|  # c\n  a: 1\n  b: 2'),
      ...quoted('{a: 1} x|{"a": 1}\nb: 2|{"a": 1}: 2|[a]\nb=c|"a" b|  a: 1\nb: 2|- a\nb: 1| - a\n b: 1|a\nb: 1'),
      'input.number',
    ]),
  ),
  ...each('yaml.marshal(@)', ['{"b": [1, {"c": "yes"}], "a": {"x", "y"}, "d": {}, "e": "1", "f": null}', '"text"']),

  ...each('object.subset(@)', [
    ...[
      '{"a": {"b": 1, "c": 2}}, {"a": {"b": 1}}',
      '{"a": 1}, {"a": 2}',
      '{"a": 1}, {"b": 1}',
      '{1, 2}, {2}',
      '{1}, {2}',
    ],
    ...['[1, 2, 3], [2, 3]', '[1, 2, 3], [1, 3]', '[1, 2], {2}', '{1}, [1]', '[], []', '{"a": [1, 2]}, {"a": {1}}'],
    ...['{"a": [1, 2]}, {"a": [2]}', '{"a": {1, 2}}, {"a": {2}}'],
  ]),
  ...each('json.patch({"a": [1, 2], "s": {"x"}, "m/n": 9007199254740993}, [@])', [
    ...[
      '"/a/-"',
      '"/a/0"',
      '"/a/2"',
      '"/a/3"',
      '"/a/01"',
      '"/b"',
      '"b"',
      '"/b/c"',
      '["a", 1]',
      '"/s/v"',
      '"/s/w"',
      '""',
    ].map((path) => `{"op": "add", "path": ${path}, "value": "v"}`),
    ...['"/m~1n"', '"/a/1"', '"/s/x"', '"/b"'].map((path) => `{"op": "remove", "path": ${path}}`),
    ...['"/a/0"', '"/b"'].map((path) => `{"op": "replace", "path": ${path}, "value": null}`),
    ...['move', 'copy'].map((op) => `{"op": "${op}", "from": "/a/0", "path": "/b"}`),
    ...['[1, 2]', '[1]'].map((value) => `{"op": "test", "path": "/a", "value": ${value}}`),
  ]),
  ...each('numbers.range_step(@)', [
    '1, 10, 4',
    '10, 1, 4',
    '1, 1, 1',
    '1, 5, 0',
    '1, 5, 1.5',
    '1.0, 1e1, 5',
    '0, 5 * 1e9, 2e9',
  ]),

  ...['parse', 'parse_bytes'].flatMap((name) =>
    each(
      `units.${name}(@)`,
      quoted(
        '10|1.5Gi|100m|1M|1mi|2KB|2KiB|1e3|1E|1Ei|1e-2K|.5k|5.|-1K|+1K|1 K|K||1x|1B|"1K"|1.2.3|0.00000000001|1.5|20Ei',
      ),
    ),
  ),
  ...each('semver.is_valid(@)', [
    ...quoted(
      '1.2.3|v1.2.3|1.2|01.2.3|1.2.3-a.01+b|1.2.3-|1.2.3+|1.2.3-a..b| 1.2.3|1.2.9223372036854775807|1.2.9223372036854775808',
    ),
    'input.number',
  ]),
  ...each('semver.compare("1.2.3-a.2", @)', quoted('1.2.3|1.2.3-a|1.2.3-a.10|1.2.3-a.b|1.2.3-a.2+x|1.10.0|1.2.3-1|x')),
  ...each('net.cidr_is_valid(@)', [
    ...quoted('10.0.0.1/8|10.0.0.0/33|10.0.0.0|::/128|::/129|010.0.0.0/8|1.1.1.1/08'),
    'input.number',
  ]),

  'time.now_ns() > 1700000000000000000',
  ...each(
    'time.parse_rfc3339_ns(@)',
    quoted(
      '2024-02-29T01:02:03.123456789Z|2023-02-29T00:00:00Z|1969-12-31T23:59:59.5-01:30|2024-01-01|2300-01-01T00:00:00Z|2024-01-01T24:00:00Z|2024-01-01t00:00:00z',
    ),
  ),
  ...each('time.parse_ns(@)', [
    ...['"2006-01-02", "2024-12-31"', '"2006-01-02", "2024-1-31"', '"2006-01-02", "2024-00-10"', '"2006", "2024x"'],
    ...[
      '"RFC1123", "Tue, 10 Nov 2009 23:00:00 UTC"',
      '"RFC822Z", "10 nov 69 23:00 -0330"',
      '"ANSIC", "Mon Jan  2 15:04:05 2006"',
    ],
    ...['"January 2, 2006 3:04PM", "March 5, 2021 12:30AM"', '"20060102 15:04:05.000", "20200102 03:04:05.678"'],
  ]),
  ...each(
    'time.parse_ns("2006-01-02 15:04 -0700 MST", concat(" ", ["2009-11-10 23:00 +0300", @]))',
    quoted('MSK|UTC|+03|-11|+24|+0545|GMT|GMT+3|ChST|WITA|CEST|UTCT|ABCD|msk'),
  ),
  ...each('time.parse_duration_ns(@)', quoted('1h30m|-1.5s|0|1|.5ms|1d|2w|1y|1µs||h|1h x|3000000h|+1.h')),
  ...['date', 'clock', 'weekday'].flatMap((name) =>
    each(`time.${name}(@)`, [
      '1709251199999999999',
      '-1',
      '[1719792000000000000, "America/St_Johns"]',
      '[0, "Nowhere"]',
      '1.5',
      ...['1.7e18', '1700000000 * 1e9', '1700000000.5 * 1000000000', '[-1.0, "UTC"]', '1e19', '15e-1'],
    ]),
  ),
  ...each('time.format(@)', [
    ...[
      '0',
      '-1',
      '1709251199120000000',
      '[1719792000000000000, "America/St_Johns"]',
      '[0, "+01:00"]',
      '[0, "", input.number]',
    ],
    ...quoted(
      'ANSIC|UnixDate|RubyDate|RFC822|RFC850|RFC1123Z|RFC3339|RFC3339Nano|2006-01-02|1/2/06 3:4:5 pm|002 __2 _2|Month January|05.000 05,999 5.9|Z07 -07:00:00',
    ).flatMap((layout) => [`[1704164645006700000, "UTC", ${layout}]`, `[-43200000000000, "", ${layout}]`]),
    '[1719792000000000000, "Asia/Kolkata", "03:04PM Z0700 -07 Z07:00"]',
  ]),
  ...each('time.diff(@)', [
    ...[
      '0, 0',
      '1706745599000000000, 1709251200000000000',
      '1709251200000000000, 1675209599999999999',
      '-1, 1',
      'input.text, 1',
    ],
    ...[
      '[1711846800000000000, "Europe/Oslo"], 1711843200000000000',
      '1703980800000000000, [1709168400000000000, "Asia/Tokyo"]',
    ],
  ]),
  ...each('regex.template_match(@)', [
    ...quoted('urn:a:12|urn:a:123|urn:ax12|xurn:a:12').map((text) => `"urn:a:{[0-9]{2}}", ${text}, "{", "}"`),
    ...[
      '"a.<b|c>", "a.c", "<", ">"',
      '"a.<b|c>", "axc", "<", ">"',
      '"a<", "a", "<", ">"',
      '"><", "a", "<", ">"',
      '"a", "a", "<<", ">"',
    ],
  ]),
  ...each('net.cidr_contains_matches(@)', [
    '{"a": "10.0.0.0/8", "b": ["10.2.0.0/24", 1]}, [["10.1.1.1", "x"], "10.2.0.0/16", "11.0.0.1", "10.2.0.9"]',
    '["10.1.2.3/8", "fd00::/8"], {"fd12::1", "::ffff:10.0.0.1", "10.0.0.0/7"}',
    ...[
      '"10.0.0.1", "10.0.0.1"',
      '"10.0.0.0/8", ["x"]',
      '[], input.number',
      '"0.0.0.0/0", [input.list]',
      '"::/0", "1.1.1.1"',
    ],
  ]),
  ...each('urlquery.encode_object(@)', ['{"b": ["1 ", "é"], "a&": {"y", "x"}, "c": "="}', '{}', '{"a": input.number}']),
  ...each('urlquery.decode_object(@)', quoted('a=1&a=2+3&b&&=c&d=%3D=||a=%z|a;b')),
  ...each('json.marshal_with_options({"b": [1, {}, [], {"y", "x"}], "a": "<,:\\"["}, @)', [
    ...['{}', '{"pretty": true}', '{"indent": " ", "prefix": ">"}', '{"pretty": false, "indent": " "}'],
  ]),
  ...each(
    'io.jwt.decode(@)',
    quoted(
      'eyJhbGciOiJub25lIn0.eyJhIjoxfQ.AQI|e30.e30.|e30.e30|e30.W10.|e30.e3!.|eyJlbmMiOjF9.e30.|e30.e30.A|e30=.e30.AQ==|e30==.e30.|e30.e30.AQ=|e30.e30..',
    ),
  ),
  ...each('time.add_date(1706659200000000001, @)', ['0, 1, 0', '-1, -13, 40', '300, 0, 0']),
  ...each('time.add_date(@)', ['1700000000 * 1e9, 1, 0, 0', '9223372036854775808, -1, 0, 0', '0, 1.0, 0, 0']),
];
