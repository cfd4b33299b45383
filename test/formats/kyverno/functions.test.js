import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import test from 'ava';
import { objectOf, pod } from '../../support/gatekeeper.js';
import { judgeOf, validating } from '../../support/kyverno.js';

const DIGEST = `sha256:${'ab'.repeat(32)}`;
const configMap = (namespace, name, labels) => objectOf('v1', 'ConfigMap', { namespace, name, labels });
const context = [
  configMap('team', 'a', { x: 'y' }),
  configMap('team', 'b'),
  configMap('other', 'c'),
  objectOf('v1', 'Node', { name: 'n' }),
];
const parts = (text) =>
  `cel.bind(i, image('${text}'), [i.registry(), i.repository(), i.tag(), i.digest(), i.identifier()])`;
const names = (list) => `${list}.items.map(one, one.metadata.name)`;

/** Each is a policy of its own, so that a failure does not hide an error. */
async function outcomes(expressions, metadata) {
  const policies = expressions.map((expression, index) =>
    validating([{ expression, message: expression }], {}, { name: `p${100 + index}`, ...metadata }),
  );
  return (await judgeOf(policies, context)).faults(pod(), { now: new Date('2030-03-03T10:47:59Z') });
}

const TRUE = {
  images: [
    `${parts('nginx')} == ['index.docker.io', 'library/nginx', 'latest', '', 'latest']`,
    `${parts('docker.io/acme/app:1.2')} == ['index.docker.io', 'acme/app', '1.2', '', '1.2']`,
    `${parts('registry.test:5000/app')} == ['registry.test:5000', 'app', 'latest', '', 'latest']`,
    `${parts(`r.test/a/b:1@${DIGEST}`)} == ['r.test', 'a/b', '', '${DIGEST}', '${DIGEST}']`,
    `parseImageReference('app@${DIGEST}').containsDigest() && !image('app').containsDigest()`,
    "['', 'Upper', 'a b', 'app@sha256:1', 'app:a+b'].all(text, !isImage(text))",
    "['app'].map(text, image(text)).all(image, image.tag() == 'latest')",
  ],
  'look-ups': [
    "resource.Get('v1', 'configmaps', 'team', 'a').metadata.labels.x == 'y'",
    "resource.get('v1', 'configmaps', 'other', 'a') == null",
    "resource.Get(resource.ToGVR('v1', 'Node'), '', 'n').kind == 'Node'",
    `${names("resource.List('v1', 'configmaps', '')")} == ['c', 'a', 'b']`,
    `${names("resource.list('v1', 'configmaps', 'team', {'x': 'y'})")} == ['a']`,
    `${names("resource.List(resource.toGVR('v1', 'ConfigMap'), 'team', {})")} == ['a', 'b']`,
  ],
  text: [
    "parseServiceAccount('system:serviceaccount:ci:a:b') == {'Namespace': 'ci', 'Name': 'a:b'}",
    "user.parseServiceAccount('alice').Name == ''",
    "md5('a') == '0cc175b9c0f1b6a831c399e269772661' && hash.sha1('a').startsWith('86f7e437')",
    "hash.sha256('a').startsWith('ca978112') && base64.decode(base64.encode(b'a')) == b'a'",
    "gzip.decompress(gzip.compress('é')) == 'é'",
    `json.marshal({'b': [1, null], 'a': '<'}) == '{"a":"\\\\u003c","b":[1,null]}'`,
    `json.unmarshal('{"a": [1]}').a[0] + 0.5 == 1.5`,
    "yaml.parse('a: [yes, 010]') == {'a': [true, 8.0]} && yaml.parse('- x') == ['x'] && yaml.parse('') == null",
    "regex.replace('a-b c-d', '(.)-(.)', r'\\2\\\\\\1') == r'b\\a d\\c' && regex.replace('aaa', 'a', 'b', 2) == 'bba'",
    "regex.extract('v12', r'v(\\d+)') == optional.of('12') && !regex.extract('v', r'v(\\d*)').hasValue()",
    "regex.extractAll('a1 b2', r'\\d') == ['1', '2'] && regex.extractAll('a1 b', r'[ab](\\d?)') == ['1']",
    "listObjToMap([{'k': 'a'}, {'k': 'b'}, {'k': 'a'}], [{'v': 1}, {}, {'v': 3}], 'k', 'v') == {'a': 3, 'b': null}",
    "object.kind.orValue('none') == 'Pod'",
  ],
  time: [
    "time.toCron(time.now()) == '47 10 3 3 0'",
    "time.truncate(time.now(), duration('15m')) == timestamp('2030-03-03T10:45:00Z')",
  ],
  math: [
    'math.greatest(1, 2.5, 2u) == 2.5 && math.least([3, 1]) == 1 && math.least(4) == 4',
    '[math.round(-2.5), math.round(1.256, 2), math.ceil(1.1), math.floor(-1.1), math.trunc(-1.9)] == [-3.0, 1.26, 2.0, -2.0, -1.0]',
    'math.abs(-3) == 3 && math.sign(-0.1) == -1.0 && math.sign(7u) == 1u && math.sqrt(9) == 3.0',
    'math.isInf(1.0 / 0.0) && math.isNaN(0.0 / 0.0) && math.isFinite(1.0)',
    '[math.bitAnd(6, 3), math.bitOr(6, 3), math.bitXor(6, 3), math.bitNot(0)] == [2, 7, 5, -1]',
    'math.bitShiftLeft(1u, 63) == 9223372036854775808u && math.bitShiftRight(-1, 63) == 1 && math.bitShiftLeft(1, 99) == 0',
  ],
};

for (const [topic, expressions] of Object.entries(TRUE)) {
  test(`functions for ${topic}`, async (t) => t.deepEqual(await outcomes(expressions), []));
}

test('a namespaced policy reads only its own namespace', async (t) => {
  const expressions = [
    "resource.Get('v1', 'configmaps', 'a') != null && resource.Get('v1', 'configmaps', 'c') == null",
    "resource.Get('v1', 'nodes', 'n') == null && resource.List('v1', 'nodes').items == []",
    `${names("resource.List('v1', 'configmaps')")} == ['a', 'b']`,
    `${names("resource.List(resource.ToGVR('v1', 'ConfigMap'), {'x': 'y'})")} == ['a']`,
  ];
  t.deepEqual(await outcomes(expressions, { namespace: 'team' }), []);
});

test('bad arguments are errors that do not quote them', async (t) => {
  const thousand = "lists.range(1000).map(i, 'aa').join()";
  const errors = {
    "image('S3CRET')": 'invalid image reference',
    "json.unmarshal('S3CRET')": 'the text is not valid JSON',
    "yaml.parse('a: [S3CRET')": 'the text is not valid YAML',
    "json.unmarshal(lists.range(400).map(i, i < 200 ? '[' : ']').join())": 'the data is nested more than 100 deep',
    "gzip.decompress(b'S3CRET')": 'the data is not gzip, or inflates to more than 3145728 bytes',
    "regex.extract('a', '(a)(b)')": 'the regular expression has more than one capturing group',
    "regex.replace('a', 'a', r'\\1')": 'invalid replacement string',
    [`regex.replace(${thousand}, '', ${thousand} + ${thousand})`]: 'the text is too long for this regular expression',
    "x509.decode('S3CRET')":
      'the text does not begin with a certificate or a certificate request, as PEM of at most 64 KiB',
    "x509.decode('-----BEGIN CERTIFICATE-----\\nS3CRETAA\\n-----END CERTIFICATE-----')":
      'the certificate is malformed, or its key is not RSA',
    "listObjToMap([], [{}], 'k', 'v')": 'the two lists differ in length',
    'math.abs(-9223372036854775807 - 1)': 'integer overflow',
    'math.bitShiftLeft(1, -1)': 'negative offset',
  };
  t.deepEqual(
    await outcomes(Object.keys(errors).map((call) => `dyn(${call}) == 0`)),
    Object.values(errors).map((message) => `Deny error: could not be evaluated: ${message}`),
  );
});

test("x509.decode gives Go's fields of a certificate and of a request", async (t) => {
  const pem = (name) => readFileSync(new URL(`../../fixtures/certificates/${name}.pem`, import.meta.url), 'utf8');
  const about = (name, facts) => facts.map((fact) => `cel.bind(c, x509.decode(${JSON.stringify(pem(name))}), ${fact})`);
  const { validTo } = new X509Certificate(pem('certificate'));
  const expressions = [
    ...about('certificate', [
      "c.Issuer.CommonName == 'shop.test' && c.Issuer.Organization == ['one', 'two'] && c.Issuer.Country == null",
      `c.NotAfter == '${new Date(validTo).toISOString().replace('.000', '')}'`,
      "timestamp(c.NotAfter) - timestamp(c.NotBefore) == duration('240h')",
      "c.DNSNames == ['a.test'] && c.IPAddresses == ['10.0.0.1', 'fd00::1'] && c.EmailAddresses == null",
      'c.IsCA && c.MaxPathLen == -1.0 && c.KeyUsage == 37.0 && c.ExtKeyUsage == [1.0, 2.0] && c.SerialNumber == 77.0',
      'c.PublicKey.E == 65537.0 && size(c.PublicKey.N) in [308, 309]',
    ]),
    ...about('request', ["c.Subject.Organization == ['system:masters'] && c.EmailAddresses == ['eve@a.test']"]),
  ];
  t.deepEqual(await outcomes(expressions), []);
});
