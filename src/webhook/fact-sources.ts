// Where a server's facts come from: files, a cluster, or nowhere.
import type { ClusterClient } from '../cluster/client.js';
import { ClusterFacts, type FactObserver } from '../cluster/facts.js';
import { throwIfErrors } from '../documents/diagnostic.js';
import type { SourceDocument } from '../documents/document.js';
import { readDocuments } from '../documents/read.js';
import type { FactSource } from '../engine/facts.js';
import { FileFacts } from '../engine/file-facts.js';

export interface FactOrigin {
  /** Files that stand for the cluster. They are read once. */
  context?: readonly string[];
  client?: ClusterClient;
}

const NO_CLUSTER = new Error('the server has no cluster to ask: give it a kubeconfig, or files with --context');

/** Gives the facts for an engine whose policies came with `objects`. A cluster's cache outlives each reload. */
export function factSources(
  { context, client }: FactOrigin,
  observe: FactObserver,
): (objects: readonly SourceDocument[]) => FactSource {
  const valuesOf = (documents: readonly SourceDocument[]) => documents.map(({ value }) => value);
  if (context) {
    const { documents, diagnostics } = readDocuments(context);
    throwIfErrors(diagnostics);
    return (objects) => new FileFacts({ context: valuesOf(documents), manifests: valuesOf(objects) });
  }
  const facts = client ? new ClusterFacts(client, observe) : { answer: refuse };
  return () => facts;
}

function refuse(): never {
  throw NO_CLUSTER;
}
