import { JSONPath } from 'jsonpath-plus';
import { jsonEquals, stringifyJson, type Json, type JsonObject } from '../../../documents/json.js';
import { HIDDEN, isSecret, isSecretContent, mapLeaves, withoutContent } from '../../../engine/secrets.js';
import type { Unmet } from './expectations.js';

export function checkValues(values: Record<string, Json[]>, object: JsonObject): Unmet[] {
  return Object.entries(values).flatMap(([path, expected]) => {
    const field = ['values', path];
    let matches: Match[];
    try {
      matches = matchesOf(path, object);
    } catch (error) {
      return [{ field, expected: 'a JSONPath', actual: [(error as Error).message] }];
    }
    const actual = matches.map(({ value }) => value);
    if (jsonEquals(actual, expected)) return [];
    if (!isSecret(object)) return [{ field, expected: stringifyJson(expected), actual: [stringifyJson(actual)] }];

    const shown = matches.map((match) => withoutContent(match.value, JSONPath.toPathArray(match.path).slice(1)));
    const readsContent = !jsonEquals(shown, actual) || isSecretContent(JSONPath.toPathArray(path).slice(1));
    const wanted = readsContent ? mapLeaves(expected, () => HIDDEN) : expected;
    return [{ field, expected: stringifyJson(wanted), actual: [stringifyJson(shown)] }];
  });
}

interface Match {
  value: Json;
  path: string;
}

function matchesOf(path: string, json: JsonObject): Match[] {
  checkSyntax(path);
  const query = { path, json, eval: 'safe', resultType: 'all', wrap: true } as const;
  try {
    return JSONPath<Match[]>(query);
  } catch (error) {
    // A filter that reads through a field which an item lacks does not select that item. Any other error is a mistake.
    if (!/Cannot read properties of (undefined|null)/.test(String(error))) throw error;
    return JSONPath<Match[]>({ ...query, ignoreEvalErrors: true });
  }
}

/** jsonpath-plus finds nothing for a broken path, which would satisfy a case that expects nothing. */
function checkSyntax(path: string): void {
  if (!/^\$($|[.[])/.test(path)) throw new Error('it does not start with `$.`');
  const bare = path.replace(/'(\\.|[^'\\])*'|"(\\.|[^"\\])*"/g, '');
  const count = (character: string): number => bare.split(character).length;
  if (/['"]/.test(bare) || count('[') !== count(']') || count('(') !== count(')')) {
    throw new Error('a bracket or a quote is not closed');
  }
}
