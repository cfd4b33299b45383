// Gatekeeper's ConstraintTemplates and Constraints: one group of rules for each constraint.
import { availableParallelism } from 'node:os';
import { didYouMean, InputError, type Diagnostic } from '../../documents/diagnostic.js';
import type { SourceDocument } from '../../documents/document.js';
import { stringAt } from '../../documents/json.js';
import type { Operation } from '../../kubernetes/admission.js';
import type { Lower, Report } from '../format.js';
import { operationsFor, reporting } from '../rego/delegation.js';
import { ENGINE_VARIABLE, preferredEngine } from '../rego/environment.js';
import { RegoCompiler } from '../rego/opa.js';
import type { RuleGroup, RuleSet } from '../rules.js';
import { compileCel } from './cel-code.js';
import { readConstraint, type Constraint } from './constraint.js';
import { lowerMatch } from './match.js';
import { compileRego } from './rego-code.js';
import { settingsOf, type GatekeeperSettings } from './settings.js';
import { kindDefinedBy, readTemplate, type Template, type TemplateCode } from './template.js';

type Lowered = Pick<RuleSet, 'groups' | 'modules'>;

interface Shared {
  settings: GatekeeperSettings;
  compiler: RegoCompiler;
}

const ENGINE_ANNOTATION = ['metadata', 'annotations', 'tollgate.dev/engine'];
const MOST_COMPILERS = 4;

/** By the first word of the API group: what the feature is called, and what to use in its place. */
const UNSUPPORTED = {
  mutations: ["Gatekeeper's mutators are", 'write a Policy with a `mutate` rule, or a MutatingAdmissionPolicy'],
  expansion: ["Gatekeeper's expansion of workloads is", 'a Policy that matches Pod covers the pods inside workloads'],
  externaldata: ["Gatekeeper's external data is", 'a policy cannot reach the network'],
};

/** As in Gatekeeper, CEL is run where there are both, unless the user says otherwise. */
async function compile(template: Template, { settings, compiler }: Shared): Promise<TemplateCode> {
  const { document, code } = template;
  const engine = stringAt(document.value, ENGINE_ANNOTATION) ?? preferredEngine() ?? 'cel';
  if (!/^(rego|cel)$/i.test(engine)) {
    const message = `${ENGINE_ANNOTATION.at(-1)} and ${ENGINE_VARIABLE} take \`rego\` or \`cel\`, not \`${engine}\``;
    throw new InputError([{ severity: 'error', message, position: document.locate(ENGINE_ANNOTATION) }]);
  }
  if (code.rego && (!code.cel || engine.toLowerCase() === 'rego'))
    return compileRego(template, code.rego, settings, compiler);
  return compileCel(template, code.cel ?? []);
}

async function lowerTemplate(
  document: SourceDocument,
  constraintDocuments: SourceDocument[],
  shared: Shared,
  report: Report,
): Promise<Lowered> {
  const template = readTemplate(document);
  const read = await Promise.all(
    constraintDocuments.map((own) =>
      reporting(report, own.locate([]), async () => readConstraint(own, template, report)),
    ),
  );
  const code = await compile(template, shared);
  const operationsOf = ({ match }: Constraint): Operation[] =>
    template.operations ??
    operationsFor((word) => code.names(word) || !!match.kinds?.some(({ kinds }) => kinds?.includes(word)));
  const groups = read
    .filter((constraint) => constraint !== undefined)
    .map((constraint): RuleGroup => ({
      policy: constraint.name,
      phase: 'validate',
      position: constraint.document.locate(['metadata', 'name']),
      actions: constraint.actions,
      ...lowerMatch(constraint.match, operationsOf(constraint), shared.settings.excludedNamespaces),
      ...code.lower(constraint),
    }));
  return { groups, modules: code.modules };
}

/** The templates that have constraints, each with its own. */
function pair(templates: SourceDocument[], constraints: SourceDocument[], report: Report) {
  const byKind = new Map<string, { template: SourceDocument; constraints: SourceDocument[] }>();
  for (const template of templates) {
    const kind = kindDefinedBy(template);
    const position = template.locate(['spec', 'crd', 'spec', 'names', 'kind']);
    if (kind && !byKind.has(kind)) byKind.set(kind, { template, constraints: [] });
    else {
      const message = kind
        ? `another template defines \`${kind}\` too`
        : 'the template has no `spec.crd.spec.names.kind`';
      report({ severity: 'error', message, position });
    }
  }
  for (const constraint of constraints) {
    const kind = String(constraint.value.kind);
    byKind.get(kind)?.constraints.push(constraint);
    if (byKind.has(kind)) continue;
    const help = didYouMean(kind, byKind.keys()) ?? 'give its template among the policies';
    report({
      severity: 'error',
      message: `no ConstraintTemplate defines \`${kind}\``,
      position: constraint.locate(['kind']),
      help,
    });
  }
  const idle = [...byKind].filter(([, own]) => own.constraints.length === 0);
  if (idle[0]) {
    const message = `no Constraint uses ${idle.map(([kind]) => kind).join(', ')}, and a template alone enforces nothing`;
    report({ severity: 'warning', message, position: idle[0][1].template.locate(['metadata', 'name']) });
  }
  return [...byKind.values()].filter((own) => own.constraints.length > 0);
}

export const lowerGatekeeper: Lower = async (documents, { report }) => {
  const ofGroup = (...names: string[]): SourceDocument[] =>
    documents.filter(({ value }) => names.some((name) => String(value.apiVersion).startsWith(`${name}.`)));
  for (const [group, [feature, help]] of Object.entries(UNSUPPORTED)) {
    for (const document of ofGroup(group)) {
      const message = `\`${String(document.value.kind)}\` cannot be run: ${feature} not supported`;
      report({ severity: 'error', message, position: document.locate(['kind']), help });
    }
  }
  const shared = { settings: settingsOf(ofGroup('config', 'syncset'), report), compiler: new RegoCompiler() };
  const queue = pair(ofGroup('templates'), ofGroup('constraints'), report).entries();

  // Several copies of opa work at once, and what they find is kept in the order of the documents.
  const results: { lowered?: Lowered; diagnostics: Diagnostic[] }[] = [];
  const work = async (): Promise<void> => {
    for (const [index, { template, constraints }] of queue) {
      const diagnostics: Diagnostic[] = [];
      const note: Report = (diagnostic) => diagnostics.push(diagnostic);
      const lowered = await reporting(note, template.locate([]), () =>
        lowerTemplate(template, constraints, shared, note),
      );
      results[index] = { lowered, diagnostics };
    }
  };
  await Promise.all(Array.from({ length: Math.min(MOST_COMPILERS, availableParallelism()) }, work));

  // That opa is missing is one diagnostic, however many templates need it.
  const diagnostics = results.flatMap((result) => result.diagnostics);
  new Map(diagnostics.map((diagnostic) => [JSON.stringify(diagnostic), diagnostic])).forEach((one) => report(one));
  return {
    groups: results.flatMap(({ lowered }) => lowered?.groups ?? []),
    modules: Object.assign({}, ...results.map(({ lowered }) => lowered?.modules)) as Lowered['modules'],
  };
};
