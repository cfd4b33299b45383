// Runs expressions through compiled Wasm, each as the value of one mutating rule.
import { constant } from '#src/cel/build.js';
import { compile } from '#src/compiler/compile.js';
import { Event } from '#src/compiler/layout.js';
import { stringifyJson } from '#src/documents/json.js';
import { failureOf } from '#src/engine/faults.js';
import { FileFacts } from '#src/engine/file-facts.js';
import { Hearing } from '#src/engine/hearing.js';
import { arrayBufferOf } from '#src/engine/input.js';
import { Inquiry } from '#src/engine/inquiry.js';
import { PolicyModule } from '#src/engine/policy-module.js';
import { decode } from '#src/engine/wire.js';

const position = { file: 'expression', line: 1, column: 1 };

export function ruleOf(body, fields = {}) {
  return { name: 'rule', position, actions: ['Deny'], conditions: [], definitions: [], body, ...fields };
}

export function groupOf(rules, fields = {}) {
  const phase = rules[0].body.type === 'mutate' ? 'mutate' : 'validate';
  const empty = { reach: {}, match: [], conditions: [], definitions: [] };
  return { policy: 'policy', phase, position, actions: ['Deny'], failurePolicy: 'Fail', ...empty, rules, ...fields };
}

export function moduleOf(groups, definitions = []) {
  return compile({ groups, definitions, modules: {}, notes: {} });
}

/** The text of a review. `objectText` is JSON that stands in for the object as it is. */
export function reviewText({ objectText, ...request } = {}) {
  const whole = {
    uid: 'uid',
    kind: { group: '', version: 'v1', kind: 'Pod' },
    resource: { group: '', version: 'v1', resource: 'pods' },
    operation: request.oldObject ? 'UPDATE' : 'CREATE',
    userInfo: { username: 'user', groups: ['system:authenticated'] },
    object: {},
    ...request,
  };
  const text = stringifyJson({ apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', request: whole });
  return objectText === undefined ? text : text.replace('"object":{}', () => `"object":${objectText}`);
}

/**
 * Compiles `{expr, bindings}` cases into one module. The function that it returns takes `{request, bytes, facts, now,
 * digestKey}`, and gives `{value}` or `{error}` for each case.
 */
export function compileAll(cases) {
  const rules = cases.map(({ expr, bindings = {} }) =>
    ruleOf(
      { type: 'mutate', changes: [{ strategy: 'set', value: expr, target: constant([]) }] },
      { definitions: Object.entries(bindings).map(([name, value]) => ({ name, value })) },
    ),
  );
  const module = new PolicyModule(moduleOf([groupOf(rules)]));
  return async ({ request, bytes, facts = new FileFacts({ context: [] }), now, digestKey } = {}) => {
    const inquiry = new Inquiry(facts, performance.now() + 120_000, digestKey, now, async () => null);
    const hearing = new Hearing('mutate', inquiry, {});
    const reports = await hearing.evaluate(module, arrayBufferOf(bytes ?? Buffer.from(reviewText(request))));
    return reports
      .filter(({ rule }) => rule)
      .map(({ event, details: [first] }) =>
        event === Event.Mutation && first ? { value: decode(first)[0][1] } : { error: failureOf(first).message },
      );
  };
}

export async function evaluate(expr, bindings, options) {
  const [{ value, error }] = await compileAll([{ expr, bindings }])(options);
  if (error !== undefined) throw new Error(error);
  return value;
}
