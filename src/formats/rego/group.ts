// One package of plain Rego, as a group of rules.
import { constant } from '../../cel/build.js';
import { internalCel } from '../../cel/expression.js';
import type { JsonObject } from '../../documents/json.js';
import type { Report } from '../format.js';
import type { Rule, RuleGroup } from '../rules.js';
import { collectionsOf } from './cluster-data.js';
import { entrypointOf, operationsFor, readsAuthor, type CheckedModule } from './delegation.js';
import { inputOf, OBJECT_INPUT } from './inputs.js';
import { mentions, readingsOf, type Outline, type Reading } from './outline.js';
import { reaches, type RegoPackage } from './packages.js';
import type { Query, RegoSettings } from './settings.js';

/** The rule may be an entrypoint itself, or lie in one that is a whole package. */
function queryOf(path: string[], { entrypoints }: CheckedModule): Query | undefined {
  for (let length = path.length; length > 0; length--) {
    const entrypoint = entrypointOf(path.slice(0, length));
    if (entrypoints.includes(entrypoint)) return { entrypoint, path: path.slice(length) };
  }
  return undefined;
}

/** A rule that needs one of these would never fire. */
function refuseConftestFeatures(outlines: readonly Outline[], report: Report): void {
  const isCombined = ({ rest: [index, key] }: Reading): boolean => typeof index === 'object' && key === 'contents';
  const uses = {
    '`--combine`': readingsOf(outlines, 'input').find(isCombined),
    '`data.conftest`': readingsOf(outlines, 'data', 'conftest').find(
      ({ rest }) => !outlines.some((outline) => reaches(['conftest', ...rest], outline.package)),
    ),
  };
  const help = 'a rule judges one object, which may come from no file';
  for (const [feature, use] of Object.entries(uses)) {
    if (use)
      report({ severity: 'error', message: `conftest's ${feature} is not supported`, position: use.position(), help });
  }
}

export function groupOf(own: RegoPackage, module: CheckedModule, data: JsonObject, report: Report): RuleGroup {
  const { path, position, outlines } = own;
  refuseConftestFeatures(outlines, report);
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
