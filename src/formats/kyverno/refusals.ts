// The parts of Kyverno that Tollgate does not run. Each is an error that names it.
import { didYouMean, type Diagnostic } from '../../documents/diagnostic.js';
import type { SourceDocument } from '../../documents/document.js';
import { stringAt, valueAt, type Path } from '../../documents/json.js';
import { isEmpty } from '../../kubernetes/decode.js';
import { kindSchemas } from './schemas.js';
import { kindOf, nameOf } from './spec.js';

const REASONS: readonly [kinds: RegExp, reason: string][] = [
  [/^(Cluster)?Policy$/, 'Kyverno has deprecated it: rewrite it as a ValidatingPolicy or a MutatingPolicy'],
  [/^PolicyException$/, 'it serves the deprecated ClusterPolicy: use the PolicyException of policies.kyverno.io'],
  [/^(Namespaced)?GeneratingPolicy$/, 'Tollgate does not generate objects'],
  [/^((Namespaced)?DeletingPolicy|(Cluster)?CleanupPolicy)$/, 'Tollgate does not delete objects'],
  [/^(Namespaced)?ImageValidatingPolicy$/, 'Tollgate does not verify images'],
  [/^GlobalContextEntry$/, 'Tollgate has no global context: read objects with `resource.Get` and `resource.List`'],
];

/** The functions that are refused, by what they need. */
export const REFUSED_FUNCTIONS: Readonly<Record<string, readonly string[]>> = {
  'Tollgate fetches no image data': ['image.GetMetadata', 'image.getMetadata'],
  'a policy makes no network calls': ['Get', 'get', 'Post', 'post', 'Client', 'client'].map((name) => `http.${name}`),
  'a policy can only read the cluster': ['resource.Post', 'resource.post'],
  'Tollgate has no global context': ['globalContext.Get', 'globalContext.get'],
  'a verdict may not depend on chance': ['random', 'random.random'],
};

export function refusalsOf(document: SourceDocument): Diagnostic[] {
  const { value } = document;
  const kind = kindOf(document);
  const refusal = (path: Path, what: string, help?: string): Diagnostic => ({
    severity: 'error',
    message: `${what} is not supported`,
    position: document.locate(path),
    help,
  });
  const apiVersion = stringAt(value, ['apiVersion']) ?? '';
  if (!apiVersion.startsWith('policies.') || !Object.hasOwn(kindSchemas, kind)) {
    const isMisplaced = Object.hasOwn(kindSchemas, kind);
    const help =
      REASONS.find(([kinds]) => kinds.test(kind))?.[1] ??
      (isMisplaced ? 'did you mean the API group `policies.kyverno.io`?' : didYouMean(kind, Object.keys(kindSchemas)));
    return [refusal(['kind'], `the ${kind} \`${nameOf(document)}\` of \`${apiVersion}\``, help)];
  }

  const modes = [['evaluation', 'mode'], ['evaluationMode']].flatMap((field) => {
    const mode = stringAt(value, ['spec', ...field]) || 'Kubernetes';
    const help = 'Tollgate judges only requests to Kubernetes';
    return mode === 'Kubernetes' ? [] : [refusal(['spec', ...field], `the evaluation mode \`${mode}\``, help)];
  });
  const existing = [['evaluation', 'mutateExisting', 'enabled'], ['targetMatchConstraints'], ['targetMatchConditions']]
    .map((field) => ['spec', ...field])
    .filter((path) => isSet(document, path))
    .slice(0, 1)
    .map((path) => refusal(path, 'the mutation of existing resources', 'Tollgate changes only what is being admitted'));
  return [...modes, ...existing];
}

function isSet({ value }: SourceDocument, path: Path): boolean {
  const field = valueAt(value, path);
  return typeof field === 'object' ? !isEmpty(field) : Boolean(field);
}
