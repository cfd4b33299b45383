// Makes a control plane hold what one example takes for granted, and then the next.
import { resourceOf } from '#src/kubernetes/resources.js';
import { eventually } from './control-plane.js';

/** Only requests of this field manager reach the webhooks, so that setting up is never judged. */
const JUDGED = 'judged';
const RBAC = 'rbac.authorization.k8s.io';
const CANARY = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'canary' } };

const typeOf = ({ apiVersion, kind }) => resourceOf(apiVersion, kind);
const namespaceOf = (object) => (typeOf(object).namespaced ? (object.metadata.namespace ?? 'default') : undefined);

function collectionOf(object) {
  const { group, resource } = typeOf(object);
  const namespace = namespaceOf(object);
  return `/${group ? 'apis' : 'api'}/${object.apiVersion}${namespace ? `/namespaces/${namespace}` : ''}/${resource}`;
}

export class ExampleCluster {
  #held = new Set();

  constructor(plane) {
    this.plane = plane;
  }

  /** Nothing listens at `url` yet, so a failed call shows that a configuration has taken effect. */
  async registerWebhooks(url) {
    for (const [kind, route] of [
      ['ValidatingWebhookConfiguration', 'validate'],
      ['MutatingWebhookConfiguration', 'mutate'],
    ]) {
      const webhook = {
        name: `${route}.tollgate.dev`,
        clientConfig: { url: `${url}/${route}`, caBundle: Buffer.from(this.plane.ca).toString('base64') },
        rules: [{ apiGroups: ['*'], apiVersions: ['*'], operations: ['CREATE'], resources: ['*'] }],
        matchConditions: [{ name: JUDGED, expression: `request.options.?fieldManager.orValue('') == '${JUDGED}'` }],
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
        ...(route === 'mutate' && { reinvocationPolicy: 'IfNeeded' }),
      };
      const apiVersion = 'admissionregistration.k8s.io/v1';
      await this.#create({ apiVersion, kind, metadata: { name: 'examples' }, webhooks: [webhook] });
      await eventually(async () => (await this.#canary()).body.message.includes(webhook.name));
    }
  }

  async webhooksAnswer() {
    return (await this.#canary()).status !== 500;
  }

  dryRun(object, { username, groups }, { webhooks }) {
    const query = `dryRun=All&fieldManager=${webhooks ? JUDGED : 'unjudged'}`;
    return this.plane.request('POST', `${collectionOf(object)}?${query}`, object, { as: username, groups });
  }

  /** Creates the context and, since offline they can be looked up, the manifests. */
  async fill(context, manifests) {
    const all = [...context, ...manifests];
    for (const object of all) if (typeOf(object).guessed) await this.#defineKindOf(object);
    const namespaces = context.filter(({ kind }) => kind === 'Namespace');
    for (const name of new Set([...all.map(namespaceOf), ...namespaces.map(({ metadata }) => metadata.name)])) {
      if (name)
        await this.#resetNamespace(namespaces.find(({ metadata }) => metadata.name === name)?.metadata ?? { name });
    }
    const isLookedUp = (object) =>
      object.metadata.name && typeOf(object).group !== RBAC && !/^(Pod|Node|RuntimeClass)$/.test(object.kind);
    for (const object of [...context, ...manifests.filter(isLookedUp)]) {
      if (!/^(Namespace|CustomResourceDefinition)$/.test(object.kind)) await this.#hold(object);
    }
    await this.#letAnyoneCreate(manifests);
  }

  /** An object cannot be created, even in a dry run, while one of its name is there. */
  async without(object, action) {
    const held = this.#held.has(object);
    if (held) await this.#drop(object);
    await action();
    if (held) await this.#hold(object);
  }

  async clear() {
    for (const object of this.#held) await this.#drop(object);
  }

  #canary() {
    return this.dryRun(CANARY, {}, { webhooks: true });
  }

  async #create(object) {
    const { status, body } = await this.plane.request('POST', collectionOf(object), object);
    if (status !== 201 && status !== 409) throw new Error(`cannot create ${object.kind}: ${body.message}`);
  }

  async #hold(object) {
    await this.#create(object);
    this.#held.add(object);
    if (object.kind !== 'Node') return;
    // The server adds a taint that only a kubelet's report would take off.
    const taints = { spec: { taints: object.spec?.taints ?? null } };
    const options = { contentType: 'application/merge-patch+json' };
    await this.plane.request('PATCH', `/api/v1/nodes/${object.metadata.name}`, taints, options);
  }

  async #drop(object) {
    const path = `${collectionOf(object)}/${object.metadata.name}`;
    await this.plane.request('DELETE', `${path}?propagationPolicy=Background`);
    this.#held.delete(object);
  }

  /** Without its controller a namespace never goes away, so it is reused. */
  async #resetNamespace(metadata) {
    await this.plane.createNamespace(metadata.name);
    await this.plane.request('PUT', `/api/v1/namespaces/${metadata.name}`, { metadata });
  }

  async #defineKindOf(object) {
    const { group, version, kind, resource, namespaced } = typeOf(object);
    const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
    await this.#create({
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: `${resource}.${group}` },
      spec: {
        group,
        names: { kind, plural: resource },
        scope: namespaced ? 'Namespaced' : 'Cluster',
        versions: [{ name: version, served: true, storage: true, schema }],
      },
    });
    await eventually(async () => (await this.plane.request('GET', collectionOf(object))).status === 200);
  }

  async #letAnyoneCreate(manifests) {
    const [apiVersion, metadata] = [`${RBAC}/v1`, { name: 'create-examples' }];
    const types = manifests.map(typeOf);
    const rules = types.map(({ group, resource }) => ({
      apiGroups: [group],
      resources: [resource],
      verbs: ['create'],
    }));
    const roleRef = { apiGroup: RBAC, kind: 'ClusterRole', name: metadata.name };
    const subjects = [{ kind: 'Group', name: 'system:authenticated' }];
    await this.#hold({ apiVersion, kind: 'ClusterRole', metadata, rules });
    await this.#hold({ apiVersion, kind: 'ClusterRoleBinding', metadata, roleRef, subjects });
    const { group, resource } = types[0];
    const spec = { groups: ['system:authenticated'], resourceAttributes: { verb: 'create', group, resource } };
    const reviews = '/apis/authorization.k8s.io/v1/subjectaccessreviews';
    await eventually(async () => (await this.plane.request('POST', reviews, { spec })).body.status.allowed);
  }
}
