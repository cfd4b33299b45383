// One package of plain Rego, as a group of rules.
import { constant } from '../../cel/build.js';
import { internalCel } from '../../cel/expression.js';
import type { Diagnostic } from '../../documents/diagnostic.js';
import type { JsonObject } from '../../documents/json.js';
import type { Rule, RuleGroup } from '../rules.js';
import { collectionsOf } from './cluster-data.js';
import { entrypointOf, operationsFor, readsAuthor, type CheckedModule } from './delegation.js';
import { constraintInput, OBJECT_INPUT, REQUEST_FIELDS, REVIEW_INPUT } from './inputs.js';
import { mentions, readingsOf, type Outline } from './outline.js';
import type { RegoPackage } from './packages.js';
import type { InputPart, Query, RegoSettings } from './settings.js';

type Report = (diagnostic: Diagnostic) => void;

/** As `input.request`, or as `x.request.object` where `input` has been given another name. */
function readsEnvelope(outlines: readonly Outline[], key: string): boolean {
  return outlines.some(({ references }) =>
    references.some(
      ({ path: [root, first, second] }) =>
        first === key && (root === 'input' || REQUEST_FIELDS.includes(String(second))),
    ),
  );
}

/** Nothing declares which `input` a package expects, so it is told by what the package reads. */
function inputOf({ outlines, path, position }: RegoPackage, report: Report): InputPart[] {
  const envelope = ['request', 'review'].find((key) => readsEnvelope(outlines, key));
  if (!envelope) return OBJECT_INPUT;
  const [stray] = ['spec', 'metadata'].flatMap((key) => readingsOf(outlines, 'input', key));
  if (stray) {
    const message = `package ${path.join('.')} reads \`input.${envelope}\`, so its \`input\` is not the object itself`;
    const help = "rules in conftest's style need a package of their own";
    report({ severity: 'warning', message, position: stray.position(), help });
  }
  if (envelope === 'request') return REVIEW_INPUT;
  const message = `package ${path.join('.')} is written for Gatekeeper, and runs here on every kind, with no parameters`;
  report({
    severity: 'warning',
    message,
    position,
    help: 'if it is the source of a template, leave it out of the paths',
  });
  return constraintInput({}, outlines);
}

/** The rule may be an entrypoint itself, or lie in one that is a whole package. */
function queryOf(path: string[], { entrypoints }: CheckedModule): Query | undefined {
  for (let length = path.length; length > 0; length--) {
    const entrypoint = entrypointOf(path.slice(0, length));
    if (entrypoints.includes(entrypoint)) return { entrypoint, path: path.slice(length) };
  }
  return undefined;
}

export function groupOf(own: RegoPackage, module: CheckedModule, data: JsonObject, report: Report): RuleGroup {
  const { path, position, outlines } = own;
  const input = inputOf(own, report);
  const collections = collectionsOf(outlines, data, report);
  const exported = (name: string): Query | undefined => {
    const query = queryOf([...path, name], module);
    const message = `${[...path, name].join('.')} is not an entrypoint of the bundle, so it is not run`;
    if (!query) report({ severity: 'warning', message, position, help: `build it with \`-e ${entrypointOf(path)}\`` });
    return query;
  };
  const exceptions = own.hasExceptions ? exported('exception') : undefined;

  const rules = own.rules.flatMap(({ name, position, warns, conditional, suffix }): Rule[] => {
    const query = exported(name);
    if (!query) return [];
    const settings: RegoSettings = { query, conditional, input, data, collections, needsAuthor: readsAuthor(outlines) };
    if (exceptions) settings.waiver = { ...exceptions, name: suffix };
    const body = { type: 'delegate', module: module.key, settings } as const;
    return [{ name, position, actions: [warns ? 'Warn' : 'Deny'], conditions: [], definitions: [], body }];
  });

  const operations = operationsFor((word) => input !== OBJECT_INPUT && mentions(outlines, word));
  const subresources = ['', 'ephemeralcontainers', 'resize'];
  return {
    policy: path.join('.'),
    phase: 'validate',
    position,
    actions: [own.rules.every(({ warns }) => warns) ? 'Warn' : 'Deny'],
    failurePolicy: 'Fail',
    reach: { operations },
    match: [
      {
        unmet: `the operation is not one of ${operations.join(', ')}`,
        test: internalCel('@request.operation in operations', { operations: constant(operations) }),
      },
      {
        unmet: 'the request is for a subresource',
        test: internalCel(`@request.operation == 'CONNECT' || @try(@request.subResource, '') in subresources`, {
          subresources: constant(subresources),
        }),
      },
    ],
    conditions: [],
    definitions: [],
    rules,
  };
}
