// Kyverno's policies with a real API server for their facts.
import test from 'ava';
import { folderWith, policy } from '../support/cli.js';
import { objectOf, pod, stream } from '../support/gatekeeper.js';
import { controller, exception, named, validating } from '../support/kyverno.js';
import { startServer } from '../support/server.js';
import { startControlPlane } from './support/control-plane.js';

const definition = (kind, plural) =>
  objectOf(
    'apiextensions.k8s.io/v1',
    'CustomResourceDefinition',
    { name: `${plural}.policies.kyverno.io` },
    {
      spec: {
        group: 'policies.kyverno.io',
        scope: kind === 'PolicyException' ? 'Namespaced' : 'Cluster',
        names: { kind, plural },
        versions: [
          {
            name: 'v1',
            served: true,
            storage: true,
            schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
          },
        ],
      },
    },
  );

const BANNED_IMAGES = validating(
  [
    {
      expression:
        'variables.ban == null || object.spec.containers.all(c, image(c.image).tag() != variables.ban.data.tag)',
      messageExpression: "'banned by ' + variables.bans.items.map(one, one.metadata.name).join()",
    },
  ],
  {
    variables: named({
      ban: "resource.Get('v1', 'configmaps', object.metadata.namespace, 'ban')",
      bans: "resource.List('v1', 'configmaps', '', {'bans': 'tags'})",
    }),
  },
);

const spec = { containers: [{ name: 'app', image: 'busybox' }] };

function deployment(name) {
  const labels = { app: name };
  const object = controller('Deployment', { metadata: { labels }, spec }, { name, namespace: 'default' });
  return { ...object, spec: { ...object.spec, selector: { matchLabels: labels } } };
}

test('serve and audit look up what the cluster holds, and audit finds the policies there', async (t) => {
  const cluster = await startControlPlane();
  t.teardown(() => cluster.stop());
  const create = (...objects) => cluster.kubectl(['create', '-f', '-'], { input: stream(objects) });
  const at = folderWith(t, { 'policy.json': BANNED_IMAGES });
  const server = await startServer(t, ['-p', at('policy.json'), '--kubeconfig', cluster.kubeconfig]);
  await server.ready();

  await create(objectOf('v1', 'ConfigMap', { name: 'ban', labels: { bans: 'tags' } }, { data: { tag: 'latest' } }));
  t.true((await server.validate(pod({ namespace: 'kube-public' }, spec))).allowed);
  t.regex((await server.validate(deployment('web'))).status.message, /banned by ban$/);

  await create(definition('ValidatingPolicy', 'validatingpolicies'), definition('PolicyException', 'policyexceptions'));
  await cluster.kubectl(['wait', '--for=condition=Established', 'crd', '--all']);
  await create(BANNED_IMAGES, exception("object.metadata.name == 'spared'"), deployment('web'), deployment('spared'));
  const { code, stdout, stderr } = await policy(['audit', '--kubeconfig', cluster.kubeconfig]);
  t.is(code, 1, stdout + stderr);
  t.regex(stdout, /web[^]*banned by ban/);
  t.notRegex(stdout, /spared/);
});
