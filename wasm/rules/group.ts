// One group of rules: its match, its subjects and their conditions.
import { CURRENT_RULE, Event, FALSE, GroupField, NULL, TRUE } from '../../src/compiler/layout';
import { charge, reserveForGroup, startRuleBudget } from '../cost';
import { notIterable } from '../functions/collections';
import { Value, elementAt, isList, lengthOf, newInt, newList, push, tooCostly } from '../values';
import { enterItem, enterSubject } from './definitions';
import { report } from './events';
import { fromRule, onlySubject, resumed, toRule, tracing } from './options';
import { allHold, countOf, evaluate, field, memberOf, unmet } from './program';
import { describe, runRule } from './rule';

/** What one more subject costs for each rule, apart from the expressions. */
const SUBJECT_COST = 16;

export function runGroup(group: i32, id: i32): void {
  const rules = field(group, GroupField.Rules);
  const firstRule = field(group, GroupField.FirstRule);
  const from = max(firstRule, fromRule);
  const to = min(firstRule + countOf(rules), toRule);
  if (from >= to) return;
  const selected = onlySubject >= 0;

  reserveForGroup();
  enter(from, NULL);
  const match = field(group, GroupField.Match);
  if (!selected && !holds(id, match, 0)) return;
  const single = field(group, GroupField.Subjects) == 0;
  const subjects = single ? push(newList(1), NULL) : evaluate(field(group, GroupField.Subjects));
  if (!isList(subjects)) return reportError(id, notIterable(subjects));
  if (lengthOf(subjects) == 0) return traceMiss(id, -1);
  if (!selected && field(group, GroupField.MatchesOnce) != 0) {
    report(Event.Selected, id, push(newList(1), newInt(lengthOf(subjects))));
    return;
  }

  let matched = false;
  const end = selected ? min(onlySubject + 1, lengthOf(subjects)) : lengthOf(subjects);
  for (let i = max(onlySubject, 0); i < end; i++) {
    enter(from, elementAt(subjects, i));
    if (charge(SUBJECT_COST * (to - from))) return reportError(id, tooCostly());
    if (!resumed && !holds(id, field(group, GroupField.Conditions), countOf(match), group)) continue;
    if (!matched) report(Event.Matched, id);
    matched = true;
    for (let rule = from; rule < to; rule++) runRule(group, memberOf(rules, rule - firstRule), rule);
  }
}

function enter(rule: i32, subject: Value): void {
  store<i32>(CURRENT_RULE, rule);
  startRuleBudget();
  enterSubject(subject);
}

/** With `subjectOf`, a group, an error says of which subject it is, so that it can be found to be old. */
function holds(id: i32, conditions: i32, earlierConditions: i32, subjectOf: i32 = 0): bool {
  const held = allHold(conditions);
  if (held == FALSE) traceMiss(id, earlierConditions + unmet);
  else if (held != TRUE && subjectOf != 0) {
    enterItem(NULL);
    report(Event.GroupError, id, describe(subjectOf, held));
  } else if (held != TRUE) reportError(id, held);
  return held == TRUE;
}

function traceMiss(id: i32, condition: i32): void {
  if (tracing) report(Event.NotMatched, id, push(newList(1), newInt(condition)));
}

function reportError(id: i32, error: Value): void {
  report(Event.GroupError, id, push(newList(1), error));
}
