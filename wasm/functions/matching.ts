// Label selectors and name patterns, which every `match` needs.
import { FALSE, Fault, NULL, TRUE, Word } from '../../src/compiler/layout';
import { equals } from '../comparison';
import { charge } from '../cost';
import { find } from '../maps';
import * as node from '../values';
import {
  ABSENT,
  UNHANDLED,
  Value,
  dataOf,
  elementAt,
  isList,
  isMap,
  isString,
  lengthOf,
  newBool,
  word,
} from '../values';
import { listContains } from './access';

const STAR = 0x2a;

function fieldOf(map: Value, name: Word): Value {
  const value = find(map, word(name));
  return value == ABSENT ? NULL : value;
}

function labelOf(labels: Value, key: Value): Value {
  return labels == NULL ? ABSENT : find(labels, key);
}

function meets(expression: Value, labels: Value): Value {
  if (!isMap(expression)) return node.fault(Fault.BadSelector);
  const operator = fieldOf(expression, Word.operator);
  const label = labelOf(labels, fieldOf(expression, Word.key));
  if (equals(operator, word(Word.Exists))) return newBool(label != ABSENT);
  if (equals(operator, word(Word.DoesNotExist))) return newBool(label == ABSENT);
  const values = fieldOf(expression, Word.values);
  const wanted = equals(operator, word(Word.In));
  if (!isList(values) || !(wanted || equals(operator, word(Word.NotIn)))) return node.fault(Fault.BadSelector);
  return newBool((label != ABSENT && listContains(values, label)) == wanted);
}

export function selects(selector: Value, labels: Value): Value {
  if (!isMap(selector) || (labels != NULL && !isMap(labels))) return UNHANDLED;
  const exact = fieldOf(selector, Word.matchLabels);
  const expressions = fieldOf(selector, Word.matchExpressions);
  if ((exact != NULL && !isMap(exact)) || (expressions != NULL && !isList(expressions))) {
    return node.fault(Fault.BadSelector);
  }
  if (charge((lengthOf(exact) + lengthOf(expressions)) << 2)) return node.tooCostly();
  for (let i = 0; i < lengthOf(exact); i++) {
    const label = labelOf(labels, node.keyAt(exact, i));
    if (label == ABSENT || !equals(label, node.valueAt(exact, i))) return FALSE;
  }
  for (let i = 0; i < lengthOf(expressions); i++) {
    const met = meets(elementAt(expressions, i), labels);
    if (met != TRUE) return met;
  }
  return TRUE;
}

/** Only the latest `*` ever needs to take more, so the work is at most the product of the lengths. */
function globMatches(text: Value, pattern: Value): bool {
  const textEnd = dataOf(text) + lengthOf(text);
  const patternEnd = dataOf(pattern) + lengthOf(pattern);
  let inText = dataOf(text);
  let inPattern = dataOf(pattern);
  let afterStar = 0;
  let starEnd = 0;
  while (inText < textEnd) {
    if (charge(1)) return false;
    const wanted = inPattern < patternEnd ? <i32>load<u8>(inPattern) : -1;
    if (wanted == STAR) {
      afterStar = ++inPattern;
      starEnd = inText;
    } else if (wanted == <i32>load<u8>(inText)) {
      inPattern++;
      inText++;
    } else if (afterStar != 0) {
      inPattern = afterStar;
      inText = ++starEnd;
    } else return false;
  }
  while (inPattern < patternEnd && load<u8>(inPattern) == STAR && !charge(1)) inPattern++;
  return inPattern == patternEnd;
}

export function matchesGlob(text: Value, patterns: Value): Value {
  if (!isString(text)) return UNHANDLED;
  if (isString(patterns)) return newBool(globMatches(text, patterns));
  if (!isList(patterns)) return UNHANDLED;
  for (let i = 0; i < lengthOf(patterns) && !charge(1); i++) {
    if (!isString(elementAt(patterns, i))) return UNHANDLED;
    if (globMatches(text, elementAt(patterns, i))) return TRUE;
  }
  return FALSE;
}
