// Hands each document to the format that claims it, and joins what they lower into one rule set.
import { didYouMean, nearest, type Diagnostic } from '../documents/diagnostic.js';
import type { SourceDocument } from '../documents/document.js';
import { stringAt } from '../documents/json.js';
import type { Lower, LoweringContext } from './format.js';
import type { RuleSet } from './rules.js';

interface Format {
  /** The kinds that it takes, by API group. `*` is every kind of the group. */
  kinds: Readonly<Record<string, readonly string[]>>;
  /** Imported only when there is a document for it. */
  lower(): Promise<Lower>;
}

const FORMATS: readonly Format[] = [
  {
    kinds: { 'tollgate.dev': ['Policy', 'Workload', 'Exception'] },
    lower: async () => (await import('./tollgate/lower.js')).lowerTollgate,
  },
  {
    kinds: {
      'admissionregistration.k8s.io': ['ValidatingAdmissionPolicy', 'MutatingAdmissionPolicy'].flatMap((kind) => [
        kind,
        `${kind}Binding`,
      ]),
    },
    lower: async () => (await import('./admission/lower.js')).lowerAdmissionPolicies,
  },
  {
    kinds: {
      'templates.gatekeeper.sh': ['ConstraintTemplate'],
      'constraints.gatekeeper.sh': ['*'],
      'config.gatekeeper.sh': ['Config'],
      'syncset.gatekeeper.sh': ['SyncSet'],
      'mutations.gatekeeper.sh': ['*'],
      'expansion.gatekeeper.sh': ['*'],
      'externaldata.gatekeeper.sh': ['*'],
    },
    lower: async () => (await import('./gatekeeper/lower.js')).lowerGatekeeper,
  },
  {
    kinds: { 'policies.kyverno.io': ['*'], 'kyverno.io': ['*'] },
    lower: async () => (await import('./kyverno/lower.js')).lowerKyverno,
  },
  {
    kinds: { 'rego.tollgate.dev': ['RegoFile', 'RegoData', 'RegoBundle'] },
    lower: async () => (await import('./rego/lower.js')).lowerRego,
  },
];

/** What these groups hold is meant to be enforced, so it is never passed over as a mere object. */
const POLICY_GROUPS = /^(tollgate\.dev|(.+\.)?kyverno\.io|(.+\.)?gatekeeper\.sh|(.+\.)?kubewarden\.io)$/;

export interface LoweredPolicies {
  ruleSet: RuleSet;
  /** The documents that are not policies, such as parameter objects. */
  objects: SourceDocument[];
  diagnostics: Diagnostic[];
}

/** Reports every mistake in the documents, and throws for none. */
export async function lowerPolicies(
  documents: readonly SourceDocument[],
  { mode }: Pick<LoweringContext, 'mode'>,
): Promise<LoweredPolicies> {
  const diagnostics: Diagnostic[] = [];
  const report = (diagnostic: Diagnostic): void => void diagnostics.push(diagnostic);
  const { claimed, objects } = sortByFormat(documents, report);
  const context: LoweringContext = { mode, objects, report };

  const parts: Partial<RuleSet>[] = [];
  for (const [format, own] of claimed) parts.push(await (await format.lower())(own, context));
  const ruleSet = join(parts);

  const policies = [...claimed.values()].flat();
  if (policies.some(({ value }) => value.kind === 'Exception')) {
    (await import('./tollgate/exceptions.js')).applyExceptions(ruleSet, policies, context);
  }
  return { ruleSet, objects, diagnostics };
}

function sortByFormat(documents: readonly SourceDocument[], report: LoweringContext['report']) {
  const claimed = new Map<Format, SourceDocument[]>();
  const objects: SourceDocument[] = [];
  const seen = new Map<string, SourceDocument>();
  for (const document of documents) {
    const { group, kind, namespace, name } = identityOf(document);
    if (group === 'tollgate.dev' && kind === 'PolicyTest') continue;
    if (group === 'test.gatekeeper.sh' && kind === 'Suite') continue;
    if (/^(cli|chainsaw)\.kyverno\.io$/.test(group) || (group === 'kyverno.io' && kind === 'Test')) continue;
    const format = FORMATS.find((candidate) => kindsOf(candidate, group).some((own) => own === kind || own === '*'));
    if (!format) {
      const problem = unclaimedPolicy(document);
      if (problem) report(problem);
      else objects.push(document);
      continue;
    }
    const key = JSON.stringify([group, kind, namespace, name]);
    const first = name === '' ? undefined : seen.get(key);
    if (first) {
      const { file, line } = first.locate(['metadata', 'name']);
      const position = document.locate(['metadata', 'name']);
      const help = `the first is at ${file}:${line}`;
      report({ severity: 'error', message: `${kind} \`${name}\` is defined twice`, position, help });
      continue;
    }
    seen.set(key, document);
    if (!claimed.has(format)) claimed.set(format, []);
    claimed.get(format)?.push(document);
  }
  return { claimed, objects };
}

function identityOf({ value }: SourceDocument) {
  const apiVersion = stringAt(value, ['apiVersion']) ?? '';
  const slash = apiVersion.indexOf('/');
  const group = slash < 0 ? '' : apiVersion.slice(0, slash);
  return {
    apiVersion,
    group,
    kind: stringAt(value, ['kind']) ?? '',
    // Tollgate's own kinds are cluster-scoped, whatever namespace a tool has stamped on them.
    namespace: group === 'tollgate.dev' ? '' : (stringAt(value, ['metadata', 'namespace']) ?? ''),
    name: stringAt(value, ['metadata', 'name']) ?? '',
  };
}

function kindsOf({ kinds }: Format, group: string): readonly string[] {
  return (Object.hasOwn(kinds, group) && kinds[group]) || [];
}

/** A policy that would silently enforce nothing: its kind or its group is misspelt, or it is not supported. */
function unclaimedPolicy(document: SourceDocument): Diagnostic | undefined {
  const { apiVersion, group, kind } = identityOf(document);
  const message = `\`${kind}\` of \`${apiVersion}\` is not a kind of policy that Tollgate runs`;
  const siblings = FORMATS.flatMap((format) => kindsOf(format, group));
  const suggestion = didYouMean(kind, siblings);
  if (suggestion || POLICY_GROUPS.test(group)) {
    const help = suggestion ?? (siblings.length > 0 ? `of this group it runs ${siblings.join(', ')}` : undefined);
    return { severity: 'error', message, position: document.locate(['kind']), help };
  }
  const groups = FORMATS.flatMap(({ kinds }) => Object.keys(kinds));
  const home =
    groups.find((own) => FORMATS.some((format) => kindsOf(format, own).includes(kind))) ??
    (group.endsWith('.k8s.io') ? undefined : nearest(group || apiVersion, groups));
  if (home === undefined) return undefined;
  const help = `did you mean the API group \`${home}\`?`;
  return { severity: 'error', message, position: document.locate(['apiVersion']), help };
}

function join(parts: readonly Partial<RuleSet>[]): RuleSet {
  const definitions = parts.flatMap((part) => part.definitions ?? []);
  return {
    groups: parts
      .flatMap((part) => part.groups ?? [])
      .sort((left, right) => Number(left.policy > right.policy) - Number(left.policy < right.policy)),
    definitions: [...new Map(definitions.map((definition) => [definition.name, definition])).values()],
    modules: Object.assign({}, ...parts.map((part) => part.modules)) as RuleSet['modules'],
    notes: Object.assign({}, ...parts.map((part) => part.notes)) as RuleSet['notes'],
  };
}
