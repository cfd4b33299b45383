// What a cluster holds: a live one, or files that stand for one.
import { LRUCache } from 'lru-cache';
import type { ClusterClient } from '../cluster/client.js';
import type { ApiResource, ServedType } from '../cluster/discovery.js';
import { everyObject } from '../cluster/every-object.js';
import { ClusterFacts } from '../cluster/facts.js';
import { stringAt, stringifyJson, type Json, type JsonObject } from '../documents/json.js';
import type { FactSource } from '../engine/facts.js';
import { FileFacts } from '../engine/file-facts.js';
import { withServerDefaults } from '../kubernetes/defaults.js';
import { parseApiVersion, resourceOf } from '../kubernetes/resources.js';

export interface Holdings {
  /** Each type whose objects pass admission and can be listed, in its preferred version. */
  types(): Promise<ServedType[]>;
  /** The same type in another version, if its objects can be had in that. */
  inVersion(type: ServedType, apiVersion: string): Promise<ApiResource | undefined>;
  /** Those of one namespace come together. Without `namespace`, it gives all. */
  objects(type: ApiResource, namespace?: string): AsyncIterable<JsonObject> | Iterable<JsonObject>;
  /** `parameters` are the objects that came with the policies. */
  facts(parameters: JsonObject[]): FactSource;
}

const REMEMBERED_BYTES = 32 * 2 ** 20;

/** `resource.group`, as kubectl names a type. */
export function typeName({ apiVersion, resource }: ApiResource): string {
  return [resource, parseApiVersion(apiVersion).group].filter(Boolean).join('.');
}

export function clusterHoldings(client: ClusterClient): Holdings {
  const facts = remembering(new ClusterFacts(client));
  return {
    types: async () =>
      (await client.discovery.all()).filter(({ verbs }) => verbs.includes('list') && verbs.includes('create')),
    inVersion: ({ resource }, apiVersion) => client.discovery.resolve({ apiVersion, resource }),
    objects: (type, namespace) => everyObject(client, type, { namespace }),
    facts: () => facts,
  };
}

/** A rule that compares each object with all others would otherwise have them all listed once for each. */
function remembering(facts: FactSource): FactSource {
  const answers = new LRUCache<string, { answer: Json }>({ maxSize: REMEMBERED_BYTES, max: 20_000, ttl: 60_000 });
  return {
    answer(question, deadline) {
      const key = stringifyJson(question);
      const known = answers.get(key);
      if (known) return known.answer;
      return Promise.resolve(facts.answer(question, deadline)).then((answer) => {
        answers.set(key, { answer }, { size: key.length + stringifyJson(answer).length });
        return answer;
      });
    },
  };
}

export function fileHoldings(context: readonly JsonObject[]): Holdings {
  const stored = new FileFacts({ context });
  const types = new Map<string, ServedType>();
  for (const object of context) {
    const [apiVersion = '', kind = ''] = ['apiVersion', 'kind'].map((field) => stringAt(object, [field]));
    const { group, resource, namespaced, guessed } = resourceOf(apiVersion, kind, stored.customTypes);
    const key = `${kind}.${group}`;
    const inNamespace = guessed ? Boolean(stringAt(object, ['metadata', 'namespace'])) : namespaced;
    const type = { group, apiVersion, kind, resource, verbs: [], subresources: [] };
    types.set(key, { ...type, namespaced: inNamespace || types.get(key)?.namespaced === true });
  }
  return {
    types: async () => [...types.values()],
    // Files cannot be converted. Each object is judged in the version in which it is written.
    inVersion: async (type) => type,
    *objects({ apiVersion, kind }, namespace = '') {
      for (const object of stored.clusterObjects(apiVersion, kind, namespace)) {
        if (object.kind !== kind) continue;
        const wasStored = stringAt(object, ['metadata', 'uid']) !== undefined;
        yield wasStored ? object : withServerDefaults(object, { cluster: stored.clusterObjects });
      }
    },
    facts: (parameters) => new FileFacts({ context, manifests: parameters }),
  };
}
