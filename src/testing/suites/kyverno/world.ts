// What Kyverno's CLI gives a policy to judge: the resources as written, and only the cluster that the test describes.
import { dirname, resolve } from 'node:path';
import { InputError, throwIfErrors } from '../../../documents/diagnostic.js';
import type { SourceDocument } from '../../../documents/document.js';
import { isObject, stringAt, type Json, type JsonObject, type Path } from '../../../documents/json.js';
import { readDocuments } from '../../../documents/read.js';
import type { FactSource } from '../../../engine/facts.js';
import { FileFacts } from '../../../engine/file-facts.js';
import type { AdmissionRequest, Operation, UserInfo } from '../../../kubernetes/admission.js';
import { listAt, objectAt, objectsAt } from '../../../kubernetes/fields.js';
import { admissionRequest } from '../../../kubernetes/requests.js';
import { parseApiVersion, resourceOf, type ResourceType } from '../../../kubernetes/resources.js';
import type { SuiteTools } from '../format.js';
import { CLUSTER_RESOURCE, CONTEXT, decoded, USER_INFO, VALUES, type KyvernoTest, type Values } from './schema.js';

export interface Resource {
  group: string;
  kind: string;
  namespace: string;
  name: string;
  object: JsonObject;
}

export const keyOf = ({ group, kind, namespace, name }: Resource): string => [group, kind, namespace, name].join('/');

const MAP_FIELDS = new Set(['annotations', 'labels', 'matchLabels', 'nodeSelector', 'data', 'stringData']);

/** The CLI reads these fields as empty maps when they are null. */
function withEmptyMaps(value: Json): Json {
  if (Array.isArray(value)) return value.map(withEmptyMaps);
  if (!isObject(value)) return value;
  const entries = Object.entries(value).map(([key, item]) => [
    key,
    item === null && MAP_FIELDS.has(key) ? {} : withEmptyMaps(item),
  ]);
  return Object.fromEntries(entries) as JsonObject;
}

function namespacesOf({ namespaces = [], namespaceSelector = [] }: Values): JsonObject[] {
  const labelled = namespaceSelector.map(({ name, labels = {} }) => ({ metadata: { name, labels } }));
  return [...labelled, ...namespaces].map((namespace) => ({ ...namespace, apiVersion: 'v1', kind: 'Namespace' }));
}

export class World {
  readonly facts: FactSource;
  readonly resources: Resource[];
  private readonly values: Values;
  private readonly user: UserInfo;
  private readonly customTypes: readonly ResourceType[];

  constructor(
    private readonly suite: SourceDocument,
    private readonly test: KyvernoTest,
    private readonly tools: SuiteTools,
  ) {
    this.values = test.values ?? (test.variables ? (this.settings(['variables'], VALUES) as Values) : {});
    this.user = (test.userinfo && (this.settings(['userinfo'], USER_INFO).userInfo as UserInfo | undefined)) || {};
    const cluster = [
      ...(test.context ? [this.settings(['context'], CONTEXT)] : []),
      ...this.paths('clusterResources').map((path) => this.settings(path, CLUSTER_RESOURCE)),
    ];
    const definitions = cluster
      .flatMap((settings) => listAt(settings, ['spec', 'crds']))
      .flatMap((file) => tools.read(resolve(dirname(suite.file), String(file))));
    const context = [
      ...definitions.map(({ value }) => value),
      ...cluster.flatMap((settings) => objectsAt(settings, ['spec', 'resources'])),
      ...namespacesOf(this.values),
    ];
    const facts = new FileFacts({ context });
    this.facts = facts;
    this.customTypes = facts.customTypes;
    this.resources = this.distinct(this.documents('resources'));
  }

  /** The documents in the files that a field of the test lists. */
  documents(field: string): SourceDocument[] {
    const files = new Set(this.paths(field).map((path) => this.tools.fileAt(path)));
    return [...files].flatMap((file) => this.tools.read(file));
  }

  /** A kind that is not known to be cluster-scoped is put in `default`. */
  resourceOf({ value }: SourceDocument): Resource {
    const [apiVersion = '', kind = ''] = ['apiVersion', 'kind'].map((field) => stringAt(value, [field]));
    const { namespaced, guessed } = resourceOf(apiVersion, kind, this.customTypes);
    const object = withEmptyMaps(value) as JsonObject;
    const metadata = objectAt(object, ['metadata']) ?? {};
    const namespace = namespaced || guessed ? stringAt(metadata, ['namespace']) || 'default' : '';
    if (namespace) object.metadata = { ...metadata, namespace };
    else delete metadata.namespace;
    const name = stringAt(metadata, ['name']) ?? '';
    return { group: parseApiVersion(apiVersion).group, kind, namespace, name, object };
  }

  requestFor({ group, kind, object }: Resource, operation?: Operation): AdmissionRequest {
    const route = this.values.subresources?.find(
      ({ subresource }) => subresource.kind === kind && (subresource.group ?? '') === group,
    );
    const parent = route && [route.parentResource.name, route.parentResource.group].filter(Boolean).join('.');
    return admissionRequest({
      object,
      operation: operation ?? this.values.globalValues?.['request.operation'] ?? 'CREATE',
      resource: route && route.subresource.name.replace(/^[^/]*/, () => parent ?? ''),
      user: this.user,
      customTypes: this.customTypes,
    });
  }

  private paths(field: string): Path[] {
    return listAt(this.test as unknown as JsonObject, [field]).map((_, index) => [field, index]);
  }

  /** These files need no `apiVersion` and `kind`. */
  private settings(path: Path, schema: JsonObject): JsonObject {
    const file = this.tools.fileAt(path);
    const { documents, diagnostics } = readDocuments([file], { anyMap: true });
    throwIfErrors(diagnostics);
    if (documents[0]) return decoded(documents[0], schema);
    throw new InputError([{ severity: 'error', message: `${file} is empty`, position: this.suite.locate(path) }]);
  }

  private distinct(documents: readonly SourceDocument[]): Resource[] {
    const resources = new Map<string, Resource>();
    for (const document of documents) {
      const resource = this.resourceOf(document);
      if (!resources.has(keyOf(resource))) {
        resources.set(keyOf(resource), resource);
        continue;
      }
      const message = `${resource.kind} \`${resource.name}\` is given twice, and only the first is judged`;
      this.tools.warn([{ severity: 'warning', message, position: document.locate(['metadata', 'name']) }]);
    }
    return [...resources.values()];
  }
}
