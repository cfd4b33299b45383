// Each step of `authorizer.group(…).resource(…).check(…).allowed()` is a host call. Written whole, it needs only one.
import type { Call, Expr } from '../../cel/ast.js';
import { call, record } from '../../cel/build.js';
import { internalCel } from '../../cel/expression.js';

/** The attribute of a SubjectAccessReview that each step sets. */
const ATTRIBUTES = new Map([
  ['check', 'verb'],
  ...['group', 'resource', 'subresource', 'namespace', 'name'].map((name) => [name, name] as const),
]);

/** Undefined for any other chain, which is then evaluated step by step. */
export function foldAccessCheck({ name, args: [decision] }: Call): Expr | undefined {
  if (name !== 'allowed') return undefined;
  const attributes: Record<string, Expr> = {};
  let step = decision;
  while (step?.kind === 'call' && step.name !== '@authorizer') {
    const attribute = ATTRIBUTES.get(step.name);
    const [receiver, value] = step.args;
    if (attribute === undefined || attribute in attributes || !value) return undefined;
    attributes[attribute] = value;
    step = receiver;
  }
  const isRequester = step?.kind === 'identifier' && step.name === '@tollgateAuthorizer';
  const user = isRequester ? internalCel('@request.userInfo') : step?.kind === 'call' ? step.args[0] : undefined;
  return user && attributes.resource ? call('@allowed', user, record(attributes)) : undefined;
}
