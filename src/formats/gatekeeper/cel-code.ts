// A template's K8sNativeValidation source, which is the body of a ValidatingAdmissionPolicy.
import { constant } from '../../cel/build.js';
import { DYN } from '../../cel/types.js';
import { throwIfErrors, type Diagnostic } from '../../documents/diagnostic.js';
import { withValue } from '../../documents/document.js';
import { stringAt, stringifyJson, valueAt, type Path } from '../../documents/json.js';
import { checkSchema } from '../../documents/schema.js';
import { Scope } from '../admission/scope.js';
import { lowerMatchConditions, lowerValidations } from '../admission/validations.js';
import { CEL_SOURCE } from './schemas.js';
import type { Template, TemplateCode } from './template.js';

/** What Gatekeeper puts before a template's own variables. `params` is the constraint. */
const GIVEN_VARIABLES = [
  { name: 'anyObject', expression: 'object == null ? oldObject : object' },
  { name: 'params', expression: 'params.spec.parameters' },
];

export function compileCel({ document, kind }: Template, path: Path): TemplateCode {
  throwIfErrors(checkSchema(document, path, CEL_SOURCE));
  const problems: Diagnostic[] = [];
  const scope = new Scope(
    withValue(document, { ...document.value, given: GIVEN_VARIABLES }),
    (one) => problems.push(one),
    {
      roots: { params: { type: DYN } },
      lenient: true,
    },
  );
  scope.declareVariables(['given']);
  scope.declareVariables([...path, 'variables']);
  const conditions = ['matchCondition', 'matchConditions'].flatMap((key) =>
    lowerMatchConditions(scope, [...path, key]),
  );
  const rules = lowerValidations(scope, [...path, 'validations'], []);
  throwIfErrors(problems);
  const source = stringifyJson(valueAt(document.value, path));

  return {
    modules: {},
    names: (word) => new RegExp(`['"]${word}\\\\?['"]`).test(source),
    lower: ({ name, parameters, actions }) => ({
      failurePolicy: stringAt(document.value, [...path, 'failurePolicy']) === 'Ignore' ? 'Ignore' : 'Fail',
      conditions,
      definitions: [
        { name: 'params', value: constant({ kind, metadata: { name }, spec: { parameters } }) },
        ...scope.definitions,
      ],
      rules: rules.map((rule, index) => ({ ...rule, name: `${kind}[${index}]`, actions })),
    }),
  };
}
