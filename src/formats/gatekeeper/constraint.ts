// A Constraint: its checks against the template, its parameters and its actions.
import { throwIfErrors, InputError } from '../../documents/diagnostic.js';
import type { SourceDocument } from '../../documents/document.js';
import { isObject, stringAt, valueAt, type Json, type JsonObject } from '../../documents/json.js';
import { checkSchema, withDefaults } from '../../documents/schema.js';
import { malformedSelectors } from '../admission/consistency.js';
import { withoutNulls } from '../admission/nulls.js';
import type { Report } from '../format.js';
import type { Action } from '../rules.js';
import type { ConstraintMatch } from './match.js';
import { CONSTRAINT_SPEC, ENFORCEMENT_POINTS } from './schemas.js';
import type { Template } from './template.js';

type WrittenAction = 'deny' | 'warn' | 'dryrun';

export type ConstraintSpec = {
  match?: ConstraintMatch;
  enforcementAction?: WrittenAction | 'scoped';
  scopedEnforcementActions?: { action: WrittenAction; enforcementPoints: { name: string }[] }[];
};

export interface Constraint {
  document: SourceDocument;
  name: string;
  match: ConstraintMatch;
  /** With the schema's defaults. Null when there are none. */
  parameters: Json;
  actions: Action[];
}

const ACTIONS = { deny: 'Deny', warn: 'Warn', dryrun: 'Audit' } as const;
const PARAMETERS = ['spec', 'parameters'];

/** The actions that a constraint takes at any of Gatekeeper's enforcement points. */
export function actionsAt(spec: ConstraintSpec, ...points: string[]): WrittenAction[] {
  const { enforcementAction = 'deny', scopedEnforcementActions } = spec;
  if (enforcementAction !== 'scoped') return [enforcementAction];
  const scoped = (scopedEnforcementActions ?? []).filter(({ enforcementPoints }) =>
    enforcementPoints.some(({ name }) => name === '*' || points.includes(name)),
  );
  return [...new Set(scoped.map(({ action }) => action))];
}

/** Every command gives the cluster's verdict, so a constraint that is not enforced at admission is only reported. */
function actionsOf(spec: ConstraintSpec): Action[] {
  const actions = actionsAt(spec, ENFORCEMENT_POINTS.webhook, ENFORCEMENT_POINTS.admissionPolicy);
  return actions.length > 0 ? actions.map((action) => ACTIONS[action]) : ['Audit'];
}

/** The schema with no room for the fields that an API server would drop. */
function closed(schema: Json | undefined): Json {
  if (!isObject(schema)) return schema ?? {};
  const { properties, items, additionalProperties } = schema;
  const copy: JsonObject = { ...schema, ...(items && { items: closed(items) }) };
  if (!isObject(properties)) return copy;
  copy.properties = Object.fromEntries(Object.entries(properties).map(([name, own]) => [name, closed(own)]));
  copy.additionalProperties = additionalProperties ?? schema['x-kubernetes-preserve-unknown-fields'] === true;
  return copy;
}

/** As an API server does before it fills in defaults, unless the field is nullable. */
function pruned(value: Json, schema: Json | undefined): Json {
  if (Array.isArray(value)) return value.map((item) => pruned(item, valueAt(schema, ['items'])));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, item]) => {
      const own = valueAt(schema, ['properties', key]);
      return item === null && isObject(own) && own.nullable !== true ? [] : [[key, pruned(item, own)]];
    }),
  );
}

function parametersOf(document: SourceDocument, template: Template, report: Report): Json {
  const { schema } = template;
  const written = valueAt(document.value, PARAMETERS) ?? undefined;
  const parameters = withDefaults(written === undefined ? written : pruned(written, schema), schema);
  if (parameters === null) return null;
  throwIfErrors(checkSchema(document, PARAMETERS, schema, parameters));
  const unknown = template.legacySchema
    ? []
    : checkSchema(document, PARAMETERS, closed(schema) as JsonObject, parameters);
  for (const mistake of unknown) report({ ...mistake, severity: 'warning' });
  return parameters;
}

/** Throws InputError for a constraint that Gatekeeper would refuse. */
export function readConstraint(written: SourceDocument, template: Template, report: Report): Constraint {
  const document = withoutNulls(written);
  const refusal = (message: string, ...path: string[]): InputError =>
    new InputError([{ severity: 'error', message, position: document.locate(path) }]);
  const spec = (document.value.spec ?? {}) as ConstraintSpec;
  throwIfErrors(checkSchema(document, ['spec'], CONSTRAINT_SPEC, spec));
  throwIfErrors(malformedSelectors(document, 'match'));
  const name = stringAt(document.value, ['metadata', 'name']);
  if (!name) throw refusal('a Constraint needs `metadata.name`', 'metadata');
  if (spec.enforcementAction === 'scoped' && !spec.scopedEnforcementActions?.length) {
    throw refusal('`scoped` needs `scopedEnforcementActions`', 'spec', 'enforcementAction');
  }
  if (spec.match?.source === 'Generated') {
    throw refusal(
      "`source: Generated` needs Gatekeeper's ExpansionTemplates, which are not supported",
      'spec',
      'match',
      'source',
    );
  }
  const parameters = parametersOf(written, template, report);
  return { document, name, match: spec.match ?? {}, parameters, actions: actionsOf(spec) };
}
