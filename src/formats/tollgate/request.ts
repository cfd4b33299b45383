// What every policy knows of the request. Each definition is computed once an evaluation, and only if it is read.
import type { Expr } from '../../cel/ast.js';
import { constant } from '../../cel/build.js';
import { internalCel } from '../../cel/expression.js';
import type { Definition } from '../rules.js';

/** The form in which `@tollgateKind` has the request's kind. */
export function kindKey({ group, kind }: { group: string; kind: string }): string {
  return `${kind}.${group}`;
}

export function define(sources: Readonly<Record<string, string>>, holes?: Record<string, Expr>): Definition[] {
  return Object.entries(sources).map(([name, source]) => ({ name, value: internalCel(source, holes) }));
}

/** A field that the API server leaves out when it is empty. */
export function requestText(field: string): Expr {
  return internalCel(`@request[?field].orValue('')`, { field: constant(field) });
}

export const username = (): Expr => internalCel(`@request.userInfo.?username.orValue('')`);
export const userGroups = (): Expr => internalCel('@request.userInfo.?groups.orValue([])');

/** `labels` or `annotations` of an object or a pod, which is empty when there are none. */
export function metadataMap(owner: Expr, field: 'labels' | 'annotations'): Expr {
  return internalCel('@at(owner, path).orValue({})', { owner, path: constant(['metadata', field]) });
}

/** An UPDATE that leaves alone what a rule about the whole object judges. */
export function objectIsIdle(): Expr {
  return internalCel(`@request.operation == 'UPDATE' && oldObject != null &&
    object.without(['metadata', 'status']) == oldObject.without(['metadata', 'status'])`);
}

export function requestDefinitions(): Definition[] {
  const sources = {
    '@tollgateKind': `@request.kind.kind + '.' + @request.kind.group`,
    // What the request is about, also when it is a DELETE.
    '@tollgateObject': 'object != null ? object : oldObject',
    '@tollgateNamespace': `
      @tollgateKind == 'Namespace.' ? @tollgateObject
      : namespaceName == '' ? null
      : lookup('v1', 'Namespace', '', namespaceName).orValue(
          {'metadata': {'name': namespaceName, 'labels': {'kubernetes.io/metadata.name': namespaceName}}})`,
    '@tollgateAuthorizer': '@authorizer(@request.userInfo)',
    '@tollgateRequestResource': '@requestResource(@request.userInfo, @request.resource, sub, namespaceName, name)',
  };
  const holes = { namespaceName: requestText('namespace'), sub: requestText('subResource'), name: requestText('name') };
  return define(sources, holes);
}
