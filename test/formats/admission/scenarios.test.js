import test from 'ava';
import { renderDiagnostic } from '#src/documents/diagnostic.js';
import { lowerPolicies } from '#src/formats/load.js';
import { CLUSTER } from '../../support/admission/builders.js';
import loading from '../../support/admission/loading.js';
import { asDocuments, scenarios, tollgateWith, valuesOf } from '../../support/admission/scenarios.js';

async function check(t, cases, judge) {
  for (const [index, { request, verdict, values = {} }] of cases.entries()) {
    const outcome = await judge(request);
    t.deepEqual(outcome.verdict, verdict, `request ${index}`);
    t.deepEqual(valuesOf(outcome.object, values), values, `request ${index}`);
  }
}

for (const { title, documentsNamed, cases } of scenarios) {
  const documents = documentsNamed('policy');
  const hasParams = documents.some(({ spec }) => spec.paramKind);
  // Only a definition can tell that a custom kind takes no namespace.
  const definitions = title.includes('a namespace for')
    ? CLUSTER.filter(({ kind }) => kind === 'CustomResourceDefinition')
    : [];
  test(title, async (t) => check(t, cases, await tollgateWith([...documents, ...definitions])));
  if (hasParams) {
    test(`${title}, given among the policies`, async (t) => {
      const definitionsOnly = CLUSTER.filter(({ kind }) => kind === 'CustomResourceDefinition');
      await check(t, cases, await tollgateWith([...documents, ...CLUSTER], definitionsOnly));
    });
  }
}

for (const [title, policy, refusal] of loading) {
  test(`${refusal ? 'refuses' : 'loads'} ${title}`, async (t) => {
    const { diagnostics } = await lowerPolicies(asDocuments(policy('policy')), { mode: 'offline' });
    const errors = diagnostics
      .filter(({ severity }) => severity === 'error')
      .map(renderDiagnostic)
      .join('\n');
    if (refusal) t.true(errors.includes(refusal), errors);
    else t.is(errors, '');
  });
}
