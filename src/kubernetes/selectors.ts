// Label selectors, in their structured form and as text.
import { getKey, isObject, stringAt, type Json, type JsonObject } from '../documents/json.js';
import { listAt, objectAt } from './fields.js';

/** One condition on one label, as in `matchExpressions`. Gte and Lte are Karpenter's. */
export interface LabelExpression {
  key: string;
  operator: 'In' | 'NotIn' | 'Exists' | 'DoesNotExist' | 'Gt' | 'Lt' | 'Gte' | 'Lte';
  values?: string[];
}

/** Whether a LabelSelector selects `labels`. As in Kubernetes, `{}` selects all, and a null or invalid one nothing. */
export function matchesSelector(selector: Json | undefined, labels: JsonObject | undefined = {}): boolean {
  if (!isObject(selector)) return false;
  const wanted = Object.entries(objectAt(selector, ['matchLabels']) ?? {});
  return (
    wanted.every(([key, value]) => getKey(labels, key) === value) &&
    listAt(selector, ['matchExpressions']).every((expression) => {
      const label = getKey(labels, stringAt(expression, ['key']) ?? '');
      const values = listAt(expression, ['values']);
      const listed = label !== undefined && values.includes(label);
      const operator = stringAt(expression, ['operator']);
      if (values.length === 0) return operator === (label === undefined ? 'DoesNotExist' : 'Exists');
      return operator === (listed ? 'In' : 'NotIn');
    })
  );
}

const WORD = String.raw`[^\s,=!<>()]`;
const PRESENCE = new RegExp(String.raw`^(!?)\s*(${WORD}+)$`);
const COMPARISON = new RegExp(String.raw`^(${WORD}+)\s*(==?|!=|<|>)\s*(${WORD}*)$`);
const MEMBERSHIP = new RegExp(String.raw`^(${WORD}+)\s+(in|notin)\s*\(([^()=!<>]*)\)$`);
const COMPARISONS: Record<string, LabelExpression['operator']> = { '!=': 'NotIn', '<': 'Lt', '>': 'Gt' };

/** Reads what `kubectl -l` takes: `disk=ssd,zone in (a,b),!spot,cores>8`. Throws for anything else. */
export function parseSelector(text: string): LabelExpression[] {
  if (text.trim() === '') return [];
  return splitClauses(text).map((clause) => {
    const [, negated, presentKey] = PRESENCE.exec(clause) ?? [];
    if (presentKey) return { key: presentKey, operator: negated ? 'DoesNotExist' : 'Exists' };
    const [, comparedKey, sign = '', value = ''] = COMPARISON.exec(clause) ?? [];
    if (comparedKey) return { key: comparedKey, operator: COMPARISONS[sign] ?? 'In', values: [value] };
    const [, key, word, list = ''] = MEMBERSHIP.exec(clause) ?? [];
    const values = list.split(',').map((item) => item.trim());
    if (key && !values.some((item) => /\s/.test(item)))
      return { key, operator: word === 'in' ? 'In' : 'NotIn', values };
    throw new Error(`${JSON.stringify(text)} is not a label selector: cannot read ${JSON.stringify(clause)}`);
  });
}

/** Splits at the commas outside parentheses. */
function splitClauses(text: string): string[] {
  const clauses: string[] = [];
  let start = 0;
  let inList = false;
  for (const { 0: mark, index } of text.matchAll(/[(),]/g)) {
    if (mark !== ',') inList = mark === '(';
    else if (!inList) {
      clauses.push(text.slice(start, index).trim());
      start = index + 1;
    }
  }
  return [...clauses, text.slice(start).trim()];
}
