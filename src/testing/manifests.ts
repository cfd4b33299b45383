// Judges manifests as if each were created, and keeps of the result only what a report may show.
import { basename, dirname } from 'node:path';
import { InputError, throwIfErrors, type Diagnostic, type Position } from '../documents/diagnostic.js';
import type { ReadResult, SourceDocument } from '../documents/document.js';
import { stringAt, type JsonObject } from '../documents/json.js';
import { readDocuments, type ReadOptions } from '../documents/read.js';
import { MalformedReviewError } from '../engine/decision.js';
import { concealer, isSecret, mapLeaves, withoutContent } from '../engine/secrets.js';
import type { PatchOperation, UserInfo } from '../kubernetes/admission.js';
import { diff, parsePointer } from '../kubernetes/patch.js';
import { admit, type Admission, type Finding, type Outcome } from './admission.js';
import { explain, type Explanation } from './explain.js';
import { contextWarnings, objectWarnings, warningAt } from './object-warnings.js';
import type { Judge } from './judge.js';
import { suiteFormatOf } from './suites/formats.js';

export interface Verdict {
  document: SourceDocument;
  kind: string;
  /** Empty for a cluster-scoped object. */
  namespace: string;
  /** Empty for an object that has only a `generateName`. */
  name: string;
  outcome: Outcome;
  allowed: boolean;
  violations: (Finding & { position: Position })[];
  /** The policies' changes to the object as it was written, without the content of any Secret. */
  patch: PatchOperation[];
  /** That object with those changes, and with nothing hidden. It is for printing as a manifest, not in a report. */
  changed: JsonObject;
  explanations?: Explanation[];
}

export interface Inputs extends ReadResult {
  context: JsonObject[];
}

export interface ManifestSettings {
  user: UserInfo;
  namespace?: string;
  now?: Date;
  explain?: boolean;
  onProgress?(done: number, total: number): void;
}

export interface ManifestRun {
  verdicts: Verdict[];
  diagnostics: Diagnostic[];
  /** Files in a folder that hold no Kubernetes object. */
  skipped: string[];
}

/** A broken manifest is reported and the rest are judged. With a broken context, no verdict could be trusted. */
export function readInputs(paths: string[], contextPaths: string[] = [], onRead?: ReadOptions['onRead']): Inputs {
  const context = readDocuments(contextPaths, { onRead });
  throwIfErrors(context.diagnostics);
  const { documents, diagnostics, skipped } = readDocuments(paths, { onRead });
  if (documents.length === 0) {
    throwIfErrors(diagnostics);
    const passedOver = skipped.length > 0 ? ` (${skipped.length} skipped as not Kubernetes objects)` : '';
    const places = paths.map((path) => (path === '-' ? 'standard input' : path)).join(', ');
    const help = skipped.map(renderingAdvice).find(Boolean);
    throw new InputError([{ severity: 'error', message: `found no manifest in ${places}${passedOver}`, help }]);
  }
  if (documents.every(suiteFormatOf)) {
    const message = `found only suites in ${paths.join(', ')}, and no manifest`;
    throw new InputError([
      { severity: 'error', message, help: 'a suite names its own policies: run it with `policy test`, without -p' },
    ]);
  }
  const named = new Set(paths);
  diagnostics.push(...documents.flatMap((document) => (named.has(document.file) ? strayPolicy(document) : [])));
  diagnostics.push(...skipped.filter((file) => basename(file) === 'Chart.yaml').map(unrenderedChart));
  const doubts = [...context.diagnostics, ...context.documents.flatMap(contextWarnings)];
  const objects = context.documents.map(({ value }) => value);
  return { documents, diagnostics: [...doubts, ...diagnostics], skipped, context: objects };
}

function renderingAdvice(file: string): string | undefined {
  const name = basename(file);
  const renderer = name === 'Chart.yaml' ? 'helm template' : /^kustomization\.ya?ml$/.test(name) && 'kubectl kustomize';
  return renderer ? `pipe in the output of \`${renderer} ${dirname(file)}\`, and give \`-\` as the path` : undefined;
}

/** A green run over a repository must not be taken for a verdict on its charts. */
function unrenderedChart(file: string): Diagnostic {
  const message = "this chart's templates are not rendered, so they are not judged";
  return { severity: 'warning', message, position: { file, line: 1, column: 1 }, help: renderingAdvice(file) };
}

/** The shell turns `-p policies/*.yaml` into one policy and many manifests. */
function strayPolicy(document: SourceDocument): Diagnostic[] {
  const type = ['apiVersion', 'kind'].map((field) => stringAt(document.value, [field])).join(' ');
  if (!/^tollgate\.dev\/\w+ Policy$|AdmissionPolicy$|^policies\.kyverno\.io\/| ConstraintTemplate$/.test(type))
    return [];
  const warning = warningAt(document, ['kind'], 'this policy is judged as a manifest, and is not enforced');
  return [{ ...warning, help: 'to enforce it, give -p its folder, or give it a -p of its own' }];
}

export async function judgeManifests(judge: Judge, inputs: Inputs, settings: ManifestSettings): Promise<ManifestRun> {
  const { user, namespace, now } = settings;
  const manifests = inputs.documents.map(({ value }) => value);
  const facts = judge.factsFrom(inputs.context, manifests, namespace);
  const diagnostics = [...judge.warnings, ...inputs.diagnostics];
  // The reader warns of some wrong types too.
  const placeOf = ({ position }: Diagnostic): string => `${position?.file}:${position?.line}:${position?.column}`;
  const known = new Set(inputs.diagnostics.map(placeOf));
  const verdicts: Verdict[] = [];
  for (const [index, document] of inputs.documents.entries()) {
    const written = stringAt(document.value, ['metadata', 'namespace']);
    if (namespace && written && written !== namespace) {
      const message = `the object is judged in its own namespace, ${written}; \`kubectl -n ${namespace}\` would refuse it`;
      diagnostics.push(warningAt(document, ['metadata', 'namespace'], message));
    }
    if (!['name', 'generateName'].some((field) => stringAt(document.value, ['metadata', field]))) {
      diagnostics.push(warningAt(document, ['metadata'], 'the object has no name, so the API server refuses it'));
    }
    try {
      const admission = await admit(judge, { object: document.value, user, namespace }, { facts, now });
      diagnostics.push(
        ...objectWarnings(document, admission.problems).filter((warning) => !known.has(placeOf(warning))),
      );
      verdicts.push(verdictOf(document, admission, settings));
    } catch (error) {
      if (!(error instanceof MalformedReviewError)) throw error;
      diagnostics.push({
        ...warningAt(document, [], `the object cannot be judged: ${error.message}`),
        severity: 'error',
      });
    }
    settings.onProgress?.(index + 1, inputs.documents.length);
  }
  return { verdicts, diagnostics, skipped: inputs.skipped };
}

function verdictOf(document: SourceDocument, admission: Admission, settings: ManifestSettings): Verdict {
  const { outcome, allowed, changed, steps } = admission;
  const { value: written } = document;
  const conceal = concealer(steps);
  const shown = (operation: PatchOperation): PatchOperation => {
    if (operation.value === undefined) return operation;
    const value = isSecret(written) ? withoutContent(operation.value, parsePointer(operation.path)) : operation.value;
    return { ...operation, value: mapLeaves(value, (leaf) => (typeof leaf === 'string' ? conceal(leaf) : leaf)) };
  };
  return {
    document,
    kind: stringAt(written, ['kind']) ?? '',
    namespace: stringAt(steps[0]?.request.object, ['metadata', 'namespace']) ?? '',
    name: stringAt(written, ['metadata', 'name']) ?? '',
    outcome,
    allowed,
    // On Node 20, a new key after a leading spread gives every copy a hidden class of its own, which is slow.
    violations: admission.violations.map((violation) => ({
      position: document.locate(violation.path, { key: true }),
      ...violation,
      message: conceal(violation.message),
    })),
    patch: changed === written ? [] : diff(written, changed).map(shown),
    changed,
    explanations: settings.explain ? explain(steps) : undefined,
  };
}
