import type { Expr } from './ast.js';

/** Copies a node with each child replaced. `bound` has the names that the node itself brings into the child's scope. */
export function mapChildren(expr: Expr, replace: (child: Expr, bound: readonly string[]) => Expr): Expr {
  const plain = (child: Expr): Expr => replace(child, []);
  switch (expr.kind) {
    case 'literal':
    case 'constant':
    case 'identifier':
      return expr;
    case 'select':
    case 'has':
      return { ...expr, operand: plain(expr.operand) };
    case 'call':
      return { ...expr, args: expr.args.map(plain) };
    case 'list':
      return { ...expr, elements: expr.elements.map((element) => ({ ...element, value: plain(element.value) })) };
    case 'map':
      return {
        ...expr,
        entries: expr.entries.map((entry) => ({ ...entry, key: plain(entry.key), value: plain(entry.value) })),
      };
    case 'message':
      return { ...expr, fields: expr.fields.map((field) => ({ ...field, value: plain(field.value) })) };
    case 'bind':
      return { ...expr, value: plain(expr.value), body: replace(expr.body, [expr.name]) };
    case 'comprehension': {
      const bound = expr.secondVariable === undefined ? [expr.variable] : [expr.variable, expr.secondVariable];
      const range = plain(expr.range);
      return {
        ...expr,
        range,
        ...(expr.filter && { filter: replace(expr.filter, bound) }),
        body: replace(expr.body, bound),
      };
    }
  }
}

export function childrenOf(expr: Expr): Expr[] {
  const children: Expr[] = [];
  mapChildren(expr, (child) => (children.push(child), child));
  return children;
}

/** The names that an expression reads from outside itself. For `variables.x`, that is `variables` and `variables.x`. */
export function freeNames(expr: Expr): Set<string> {
  const names = new Set<string>();
  const visit = (node: Expr, scope: readonly string[]): Expr => {
    if (node.kind === 'identifier' && !scope.includes(node.name)) names.add(node.name);
    if ((node.kind === 'select' || node.kind === 'has') && !scope.includes('variables')) {
      if (node.operand.kind === 'identifier' && node.operand.name === 'variables') names.add(`variables.${node.field}`);
    }
    return mapChildren(node, (child, bound) => visit(child, bound.length > 0 ? [...scope, ...bound] : scope));
  };
  visit(expr, []);
  return names;
}

/** `a.b.c`, if the expression is nothing more than that. */
export function qualifiedName(expr: Expr): string | undefined {
  if (expr.kind === 'identifier') return expr.name;
  if (expr.kind !== 'select' || expr.optional) return undefined;
  const prefix = qualifiedName(expr.operand);
  return prefix === undefined ? undefined : `${prefix}.${expr.field}`;
}

/** Where an expression's text begins. A node's own offset is that of its operator or field name. */
export function startOf(expr: Expr): number {
  const [first] = childrenOf(expr);
  return first ? Math.min(expr.offset, startOf(first)) : expr.offset;
}
