// ValidatingAdmissionPolicy and MutatingAdmissionPolicy, with their bindings.
import { didYouMean } from '../../documents/diagnostic.js';
import type { SourceDocument } from '../../documents/document.js';
import { stringAt } from '../../documents/json.js';
import { checkSchema } from '../../documents/schema.js';
import { customTypesOf } from '../../kubernetes/resources.js';
import type { LoweringContext, Report } from '../format.js';
import type { RuleSet } from '../rules.js';
import { inconsistencies } from './consistency.js';
import { withoutNulls } from './nulls.js';
import { lowerPolicy, type Binding } from './policy.js';
import { kindSchemas } from './schemas.js';
import { kindOf, nameOf, type BindingSpec } from './spec.js';

const policyNameOf = ({ value }: SourceDocument): string => stringAt(value, ['spec', 'policyName']) ?? '';

export function lowerAdmissionPolicies(written: readonly SourceDocument[], context: LoweringContext): Partial<RuleSet> {
  const { report } = context;
  const documents = written.map(withoutNulls);
  const wellFormed = new Set(documents.filter((document) => checkDocument(document, report)));
  const objects = context.objects.map(({ value }) => value);
  const surroundings = { objects, customTypes: customTypesOf(objects), report };

  const groups = ['ValidatingAdmissionPolicy', 'MutatingAdmissionPolicy'].flatMap((kind) => {
    const policies = documents.filter((document) => kindOf(document) === kind);
    const bindings = new Map<string, SourceDocument[]>(policies.map((policy) => [nameOf(policy), []]));
    for (const binding of documents.filter((document) => kindOf(document) === `${kind}Binding`)) {
      const siblings = bindings.get(policyNameOf(binding));
      if (siblings) siblings.push(binding);
      else if (wellFormed.has(binding)) reportOrphan(binding, kind, bindings.keys(), report);
    }
    return policies.flatMap((policy) => {
      if (!wellFormed.has(policy)) return [];
      const own = bindings.get(nameOf(policy)) ?? [];
      const bound = own.filter((binding) => wellFormed.has(binding)).map(bindingOf);
      if (own.length > 0) return lowerPolicy(policy, bound, surroundings);
      const implied = lowerPolicy(policy, impliedBindings(policy, context), surroundings);
      return implied.map((group) => ({ ...group, unbound: true }));
    });
  });
  return { groups };
}

/** Whether its fields have the shapes that lowering relies on. */
function checkDocument(document: SourceDocument, report: Report): boolean {
  const mistakes = checkSchema(document, [], kindSchemas[kindOf(document)] ?? {});
  for (const diagnostic of mistakes.length > 0 ? mistakes : inconsistencies(document)) report(diagnostic);
  return mistakes.length === 0;
}

function bindingOf(document: SourceDocument): Binding {
  return { spec: document.value.spec as unknown as BindingSpec, position: document.locate(['spec', 'paramRef']) };
}

function reportOrphan(binding: SourceDocument, kind: string, policies: Iterable<string>, report: Report): void {
  report({
    severity: 'warning',
    message: `the binding \`${nameOf(binding)}\` does nothing: there is no ${kind} \`${policyNameOf(binding)}\``,
    position: binding.locate(['spec', 'policyName']),
    help: didYouMean(policyNameOf(binding), policies),
  });
}

function impliedBindings(policy: SourceDocument, { mode, report }: LoweringContext): Binding[] {
  const position = policy.locate(['metadata', 'name']);
  const nullParams = stringAt(policy.value, ['spec', 'paramKind', 'kind']) ? ', and with null `params`' : '';
  const bound = kindOf(policy) === 'MutatingAdmissionPolicy' ? 'run as if bound' : 'judged as if bound with Deny';
  const consequence = mode === 'serve' ? 'inert' : `${bound}${nullParams}`;
  report({
    severity: 'warning',
    message: `${kindOf(policy)} \`${nameOf(policy)}\` has no binding, so it is ${consequence}`,
    position,
    help: `in a cluster it does nothing until a ${kindOf(policy)}Binding names it`,
  });
  return mode === 'serve' ? [] : [{ spec: { policyName: nameOf(policy) }, position }];
}
