import test from 'ava';
import { folderWith, policy } from '../../support/cli.js';
import { objectOf, pod } from '../../support/gatekeeper.js';
import { controller, exception, kyverno, matching, mistakesIn, mutating, validating } from '../../support/kyverno.js';
import { reviewFor, send, startServer } from '../../support/server.js';

const LABEL = "Object{metadata: Object.metadata{labels: {'seen': 'true'}}}";

test('what is not supported is refused by name', async (t) => {
  const refused = [
    [objectOf('kyverno.io/v1', 'ClusterPolicy', { name: 'old' }), /the ClusterPolicy `old` .* deprecated/],
    [objectOf('kyverno.io/v1', 'Policy'), /the Policy .* deprecated/],
    [objectOf('kyverno.io/v2', 'PolicyException'), /the PolicyException .* of policies\.kyverno\.io/],
    [objectOf('kyverno.io/v2', 'ClusterCleanupPolicy'), /does not delete/],
    [objectOf('kyverno.io/v2', 'GlobalContextEntry'), /no global context/],
    [objectOf('kyverno.io/v1', 'ValidatingPolicy'), /did you mean the API group `policies\.kyverno\.io`/],
    [kyverno('ValidatngPolicy', {}), /did you mean `ValidatingPolicy`/],
    [kyverno('NamespacedGeneratingPolicy', {}), /does not generate/],
    [kyverno('DeletingPolicy', {}), /does not delete/],
    [kyverno('ImageValidatingPolicy', {}), /does not verify images/],
    [validating(['true'], { evaluation: { mode: 'JSON' } }), /the evaluation mode `JSON`/],
    [mutating([LABEL], { evaluation: { mutateExisting: { enabled: true } } }), /mutation of existing resources/],
    [mutating([LABEL], { targetMatchConstraints: matching('nodes') }), /mutation of existing resources/],
    ...['image.GetMetadata', 'http.Get', 'http.post', 'resource.Post', 'globalContext.Get', 'random'].map((name) => [
      validating([`true || ${name}('a').b == 1`]),
      new RegExp(`the function \`${name}\``),
    ]),
  ];
  for (const [document, reason] of refused) {
    const mistakes = await mistakesIn(document);
    t.is(mistakes.length, 1, String(mistakes));
    t.regex(mistakes[0], /^error: .* is not supported/);
    t.regex(mistakes[0], reason);
  }
});

test('what would silently do less than it says is reported', async (t) => {
  const selecting = (objectSelector) => ({ matchConstraints: { ...matching('pods'), objectSelector } });
  const faulty = [
    [[validating(['true'], { validationAction: ['Deny'] })], /^error: .*did you mean `validationActions`/],
    [
      [validating(['true'], selecting({ matchExpressions: [{ key: 'a', operator: 'In' }] }))],
      /^error: .*In needs `values`/,
    ],
    [
      [validating(['true'], { autogen: { podControllers: { controllers: ['deployment'] } } })],
      /^warning: .*`deployments`/,
    ],
    [[{ ...validating(['true']), kind: 'NamespacedValidatingPolicy' }], /^warning: .*only in `default`/],
    [[mutating([LABEL], { evaluation: { admission: { enabled: false } } })], /^error: .*would never run/],
    [[mutating([LABEL]), exception('true')], /^warning: .*not among the policies \(it is a MutatingPolicy\)/],
    [[validating(['true']), exception('true', { expiresAt: 'soon' })], /^error: `soon` is not a time/],
    [[validating(['true']), exception('objet.kind == 1')], /^error: .*did you mean `object`/],
  ];
  for (const [documents, mistake] of faulty) {
    const mistakes = await mistakesIn(...documents);
    t.is(mistakes.length, 1, String(mistakes));
    t.regex(mistakes[0], mistake);
  }
});

test('the policies run in test, mutate, build and serve, with their tests beside them', async (t) => {
  const spec = { hostPID: true, containers: [{ name: 'app', image: 'busybox' }] };
  const deployment = controller('Deployment', { metadata: { labels: { app: 'web' } }, spec });
  const at = folderWith(t, {
    'policies/validating.yaml': validating([{ expression: '!has(object.spec.hostPID)', message: 'no hostPID' }]),
    'policies/mutating.yaml': mutating([LABEL]),
    'policies/exception.yaml': exception("object.metadata.name == 'spared'"),
    'policies/kyverno-test.yaml': objectOf('cli.kyverno.io/v1alpha1', 'Test'),
    'context.yaml': objectOf('v1', 'Namespace', { name: 'team' }),
    'deployment.yaml': deployment,
  });
  t.is((await policy(['build', '-p', at('policies'), '-o', at('built.wasm')])).code, 0);
  for (const policies of [at('policies'), at('built.wasm')]) {
    const { code, stdout } = await policy(['test', '-p', policies, at('deployment.yaml')]);
    t.is(code, 1);
    t.regex(stdout, /p\/validations\[0\]: no hostPID/);
    t.regex((await policy(['mutate', '-p', policies, at('deployment.yaml')])).stdout, /"?seen"?: "true"/);
  }

  const server = await startServer(t, ['-p', at('policies'), '--context', at('context.yaml')]);
  const reply = async (path, object) => (await send(`${server.url}/${path}`, reviewFor(object))).response;
  t.false((await reply('validate', deployment)).allowed);
  t.true((await reply('validate', pod({ name: 'spared' }, spec))).allowed);
  t.like(JSON.parse(Buffer.from((await reply('mutate', deployment)).patch, 'base64')), [
    { path: '/spec/template/metadata/labels/seen' },
  ]);
});

test('a policy with nothing to run is warned of', async (t) => {
  t.regex(String(await mistakesIn(validating([]))), /^warning: .* enforces nothing/);
});
