// Objects with the right types and any values. An API server decodes them, and shows them to mutating webhooks.
import { fieldsOf, schemaOfKind } from '#src/kubernetes/schema.js';

const SCALARS = {
  string: ['', 'a', 'b'],
  bytes: ['', 'aGk='],
  time: ['2024-01-01T10:00:00Z'],
  integer: [0, 1, 80],
  number: [0, 1.5],
  boolean: [true, false],
  intOrString: [0, 80, '25%'],
  quantity: [0, 1, 0.5, '1024Mi', '1.5Gi', '100m', '0.0001', '1e3', '1500u', '2000M'],
  any: [{ a: 1 }],
};

const IMAGES = [
  '',
  'nginx',
  'nginx:latest',
  'nginx:1',
  'host:5000/a',
  'Host.io/a',
  'a/B',
  'Upper',
  'a b',
  'host:5000/a:1',
];
const DIGEST = `@sha256:${'0'.repeat(64)}`;

/** Strings on which a default depends, by `Type.field` or by field. */
const WORDS = {
  image: [...IMAGES, `a${DIGEST}`, `a:latest${DIGEST}`],
  effect: ['', 'NoExecute', 'NoSchedule'],
  sessionAffinity: ['', 'None', 'ClientIP'],
  serviceAccount: ['', 'default'],
  serviceAccountName: ['', 'default'],
  priorityClassName: ['', 'system-node-critical'],
  mountPath: ['/a', '/var/run/secrets/kubernetes.io/serviceaccount'],
  'Toleration.key': ['', 'a', 'node.kubernetes.io/not-ready'],
  'ServiceSpec.type': ['', 'ClusterIP', 'NodePort', 'LoadBalancer', 'ExternalName'],
  'DeploymentStrategy.type': ['', 'RollingUpdate', 'Recreate'],
  'DaemonSetUpdateStrategy.type': ['', 'RollingUpdate', 'OnDelete'],
  'StatefulSetUpdateStrategy.type': ['', 'RollingUpdate', 'OnDelete'],
  'LimitRangeItem.type': ['Container', 'Pod'],
  'rbac.v1.Subject.kind': ['User', 'Group', 'ServiceAccount'],
};

/** Fields that the server sets itself, or that make a plugin refuse the object before any webhook. */
const LEFT_OUT =
  /^(ObjectMeta\.(?!labels|annotations|finalizers)|\w+\.status$|PodSpec\.(priority|preemptionPolicy|runtimeClassName|overhead|resources)$)/;
const ALWAYS = /^(spec|template|jobTemplate|containers)$/;

export function generatedObject(dice, apiVersion, kind) {
  function valueOf(schema, words) {
    if (schema.type === 'list') return dice.times(0, 2, () => valueOf(schema.items));
    if (schema.type === 'struct') return structOf(schema.name);
    if (schema.type !== 'map') return dice.pick((schema.type === 'string' && words) || SCALARS[schema.type]);
    return Object.fromEntries(
      dice
        .some(['cpu', 'memory'], 0, 2)
        .map((key) => [key, schema.values.type !== 'bytes' && dice.chance(0.1) ? null : valueOf(schema.values)]),
    );
  }

  function structOf(name) {
    const fields = fieldsOf(name);
    const struct = dice.chance(0.05) ? { Unknown: 1 } : {};
    const density = name === 'Volume' ? 0.08 : 0.4;
    for (const [field, { schema }] of fields) {
      if (LEFT_OUT.test(`${name}.${field}`) || !(ALWAYS.test(field) || dice.chance(density))) continue;
      struct[field] = dice.chance(0.03) ? null : valueOf(schema, WORDS[`${name}.${field}`] ?? WORDS[field]);
    }
    return struct;
  }

  const object = valueOf(schemaOfKind(apiVersion, kind));
  return { ...object, apiVersion, kind, metadata: { ...object.metadata, name: 'generated' } };
}
