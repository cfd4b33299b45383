// Engines made straight from the rule model, for tests that are about no one format.
import { constant } from '#src/cel/build.js';
import { internalCel } from '#src/cel/expression.js';
import { Engine } from '#src/engine/engine.js';
import { FileFacts } from '#src/engine/file-facts.js';
import { groupOf, moduleOf, ruleOf } from './cel.js';

export const cel = internalCel;

export function check(source, fields, body) {
  return ruleOf({ type: 'validate', test: cel(source), message: 'no', ...body }, fields);
}

export function change(strategy, value, fields) {
  return ruleOf(
    { type: 'mutate', changes: [{ strategy, value: typeof value === 'string' ? cel(value) : constant(value) }] },
    fields,
  );
}

export function policy(name, rules, fields) {
  return groupOf([rules].flat(), { policy: name, ...fields });
}

export function engineWith(groups, { facts = new FileFacts({ context: [] }), definitions } = {}) {
  return new Engine([moduleOf(groups, definitions)], { facts });
}

/** `Deny name: message` for each violation. */
export const verdicts = ({ violations }) =>
  violations.map(({ action, policy, message }) => `${action} ${policy}: ${message}`);
