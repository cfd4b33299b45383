// Facts from files that stand for a cluster.
import { stringAt, type Json, type JsonObject } from '../documents/json.js';
import { objectAt } from '../kubernetes/fields.js';
import type { ClusterObjects } from '../kubernetes/pod-admission.js';
import { Rbac, RBAC_GROUP } from '../kubernetes/rbac.js';
import {
  customTypesOf,
  parseApiVersion,
  resourceOf,
  typeOfResource,
  type ResourceType,
} from '../kubernetes/resources.js';
import { storedForm } from '../kubernetes/stored-form.js';
import type { FactSource, ObjectType, Question } from './facts.js';

export interface FileFactsInput {
  /** What the cluster holds already. */
  context: readonly JsonObject[];
  /** The objects under test. They replace context objects of the same name, but cannot authorise themselves. */
  manifests?: readonly JsonObject[];
  /** Where objects that name no namespace are. The default is `default`. */
  namespace?: string;
}

/** The objects of one resource, by namespace and then by name. Those of a cluster-scoped one are under ''. */
type Shelf = Map<string, Map<string, JsonObject>>;

const CONTEXT_ONLY = new Set(['/namespaces', '/nodes', 'node.k8s.io/runtimeclasses']);

export class FileFacts implements FactSource {
  /** The custom resources that the files define. */
  readonly customTypes: readonly ResourceType[];
  readonly #input: FileFactsInput;
  readonly #kinds = new Set<Json | undefined>();
  #shelves: Map<string, Shelf> | undefined;
  #rbac: Rbac | undefined;

  constructor(input: FileFactsInput) {
    this.#input = input;
    for (const objects of [input.context, input.manifests ?? []]) for (const { kind } of objects) this.#kinds.add(kind);
    this.customTypes = [...customTypesOf(input.context), ...customTypesOf(input.manifests ?? [])];
  }

  get rbac(): Rbac {
    return (this.#rbac ??= new Rbac(
      ['roles', 'clusterroles', 'rolebindings', 'clusterrolebindings'].flatMap((resource) =>
        this.#list({ apiVersion: `${RBAC_GROUP}/v1`, resource }, ''),
      ),
    ));
  }

  /** For `withServerDefaults`. */
  readonly clusterObjects: ClusterObjects = (apiVersion, kind, namespace, name) => {
    if (!this.#kinds.has(kind)) return [];
    if (name === undefined) return this.#list({ apiVersion, kind }, namespace);
    const found = this.#find(this.#keyOf({ apiVersion, kind }), namespace, name);
    return found ? [found] : [];
  };

  answer(question: Question): Json {
    if (question.type === 'access') return { ...this.rbac.authorize(question) };
    if (question.type === 'list') return this.#list(question, question.namespace).map(storedForm);
    const { namespace, name } = question;
    const key = this.#keyOf(question);
    const found = this.#find(key, namespace, name);
    if (found) return storedForm(found);
    return key === '/namespaces' && name
      ? storedForm({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } })
      : null;
  }

  #find(key: string, namespace: string, name: string): JsonObject | undefined {
    const shelf = this.#shelf(key);
    return shelf?.get(namespace)?.get(name) ?? shelf?.get('')?.get(name);
  }

  /** In the API server's order: by namespace, then by name. */
  #list(type: ObjectType, namespace: string): JsonObject[] {
    const shelf = this.#shelf(this.#keyOf(type));
    if (!shelf) return [];
    return (namespace === '' ? [...shelf.keys()].sort() : ['', namespace]).flatMap((scope) =>
      [...(shelf.get(scope) ?? [])].sort(([left], [right]) => (left < right ? -1 : 1)).map(([, object]) => object),
    );
  }

  #keyOf(type: ObjectType): string {
    const { group } = parseApiVersion(type.apiVersion);
    if ('kind' in type) return `${group}/${resourceOf(type.apiVersion, type.kind, this.customTypes).resource}`;
    return `${group}/${type.resource}`;
  }

  #shelf(key: string): Shelf | undefined {
    if (!this.#shelves) {
      this.#shelves = new Map();
      for (const object of this.#input.context) this.#shelve(this.#shelves, object, true);
      for (const object of this.#input.manifests ?? []) this.#shelve(this.#shelves, object, false);
    }
    return this.#shelves.get(key);
  }

  #shelve(shelves: Map<string, Shelf>, object: JsonObject, trusted: boolean): void {
    const name = stringAt(object, ['metadata', 'name']);
    if (!name) return;
    const type = resourceOf(stringAt(object, ['apiVersion']) ?? '', stringAt(object, ['kind']) ?? '', this.customTypes);
    const key = `${type.group}/${type.resource}`;
    // A misspelt kind such as `node` has the same plural, and must not pass for the real one.
    if (type.guessed && typeOfResource(type.group, type.resource, this.customTypes)) return;
    if (!trusted && (type.group === RBAC_GROUP || CONTEXT_ONLY.has(key))) return;

    const written = stringAt(object, ['metadata', 'namespace']);
    // With no definition and no namespace, an object may be cluster-scoped: it is then found from every namespace.
    const namespaced = type.guessed ? Boolean(written) : type.namespaced;
    const namespace = namespaced ? written || this.#input.namespace || 'default' : '';
    const placed =
      namespaced && !written ? { ...object, metadata: { ...objectAt(object, ['metadata']), namespace } } : object;
    const shelf: Shelf = shelves.get(key) ?? new Map();
    shelves.set(key, shelf.set(namespace, (shelf.get(namespace) ?? new Map()).set(name, placed)));
  }
}
