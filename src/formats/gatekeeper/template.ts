// A ConstraintTemplate: the kind that it defines, and where its code is.
import { didYouMean, InputError, throwIfErrors } from '../../documents/diagnostic.js';
import type { SourceDocument } from '../../documents/document.js';
import { stringAt, valueAt, type JsonObject, type Path } from '../../documents/json.js';
import { checkSchema } from '../../documents/schema.js';
import type { Operation } from '../../kubernetes/admission.js';
import { withoutNulls } from '../admission/nulls.js';
import type { RuleGroup } from '../rules.js';
import type { Constraint } from './constraint.js';
import { TEMPLATE } from './schemas.js';

export const TARGET = ['spec', 'targets', 0];
const VALIDATION = ['spec', 'crd', 'spec', 'validation'];
const ENGINES = { Rego: 'rego', K8sNativeValidation: 'cel' } as const;

export interface Template {
  document: SourceDocument;
  kind: string;
  /** Of a constraint's parameters. */
  schema: JsonObject;
  /** The schema need not name every parameter. */
  legacySchema: boolean;
  operations?: Operation[];
  /** The path of each engine's source. */
  code: { rego?: Path; cel?: Path };
}

/** A template's code, compiled once for all its constraints. */
export interface TemplateCode {
  modules: Record<string, Uint8Array>;
  /** Whether the code has this word as a string. */
  names(word: string): boolean;
  lower(constraint: Constraint): Pick<RuleGroup, 'failurePolicy' | 'conditions' | 'definitions' | 'rules'>;
}

export const kindDefinedBy = ({ value }: SourceDocument): string | undefined =>
  stringAt(value, ['spec', 'crd', 'spec', 'names', 'kind']);

interface Target {
  rego?: string;
  code?: { engine: string }[];
  operations?: (Operation | '*')[];
}

function codeOf(document: SourceDocument, { rego, code }: Target): Template['code'] {
  const found: Template['code'] = {};
  for (const [index, { engine }] of (code ?? []).entries()) {
    const path = [...TARGET, 'code', index];
    if (!Object.hasOwn(ENGINES, engine)) {
      const help = didYouMean(engine, Object.keys(ENGINES)) ?? `the engines are ${Object.keys(ENGINES).join(' and ')}`;
      const position = document.locate([...path, 'engine']);
      throw new InputError([
        { severity: 'error', message: `the engine \`${engine}\` is not supported`, position, help },
      ]);
    }
    found[ENGINES[engine as keyof typeof ENGINES]] ??= [...path, 'source'];
  }
  // As in Gatekeeper, the older field wins over Rego in `code`.
  if (rego) found.rego = TARGET;
  if (found.rego || found.cel) return found;
  const message = 'the template has neither Rego nor CEL';
  throw new InputError([{ severity: 'error', message, position: document.locate(TARGET) }]);
}

/** Throws InputError for a template that Gatekeeper would refuse. */
export function readTemplate(written: SourceDocument): Template {
  const document = withoutNulls(written);
  throwIfErrors(checkSchema(document, [], TEMPLATE));
  const { value } = document;
  const target = valueAt(value, TARGET) as Target;
  const all: Operation[] = ['CREATE', 'UPDATE', 'DELETE', 'CONNECT'];
  const operations = all.filter((operation) => target.operations?.some((own) => own === '*' || own === operation));
  const isOld = value.apiVersion !== 'templates.gatekeeper.sh/v1';
  return {
    document,
    kind: kindDefinedBy(document) as string,
    schema: (valueAt(written.value, [...VALIDATION, 'openAPIV3Schema']) ?? {}) as JsonObject,
    legacySchema: (valueAt(value, [...VALIDATION, 'legacySchema']) ?? isOld) === true,
    operations: operations.length > 0 ? operations : undefined,
    code: codeOf(document, target),
  };
}
