// One rule, for the current subject.
import { CURRENT_RULE, Event, FALSE, GroupField, NULL, RuleField, TRUE } from '../../src/compiler/layout';
import { charge, startRuleBudget } from '../cost';
import { notIterable, rangeItem, rangeSize } from '../functions/collections';
import { notBool } from '../functions/logic';
import { lastRead, pathOf, pathOfRead, setLastRead } from '../paths';
import { Value, isError, newInt, newList, push, tooCostly } from '../values';
import { enterItem, item } from './definitions';
import { report, reportChanges } from './events';
import { tracing } from './options';
import { allHold, evaluate, field, unmet } from './program';

/** What one more item costs, apart from its expressions. */
const ITEM_COST = 16;

export function runRule(group: i32, rule: i32, id: i32): void {
  store<i32>(CURRENT_RULE, id);
  startRuleBudget();
  enterItem(NULL);
  const applies = allHold(field(rule, RuleField.Conditions));
  if (applies == FALSE) return traceSkip(id, unmet);
  if (applies != TRUE) return reportError(group, id, applies);
  const judged = field(rule, RuleField.ForEach) == 0 ? judgeItem(group, rule, id) : judgeItems(group, rule, id);
  if (!judged) traceSkip(id, -1);
}

function traceSkip(id: i32, condition: i32): void {
  if (tracing) report(Event.Skipped, id, push(newList(1), newInt(condition)));
}

/** False when there was nothing to judge. */
function judgeItems(group: i32, rule: i32, id: i32): bool {
  const items = evaluate(field(rule, RuleField.ForEach));
  const count = rangeSize(items);
  if (count < 0) reportError(group, id, notIterable(items));
  let judged = count < 0;
  for (let i = 0; i < count; i++) {
    if (charge(ITEM_COST)) {
      reportError(group, id, tooCostly());
      return true;
    }
    enterItem(rangeItem(items, i));
    if (judgeItem(group, rule, id)) judged = true;
  }
  return judged;
}

function judgeItem(group: i32, rule: i32, id: i32): bool {
  setLastRead(0);
  const wanted = field(rule, RuleField.Where) == 0 ? TRUE : evaluate(field(rule, RuleField.Where));
  if (wanted == FALSE) return false;
  const event = field(rule, RuleField.Event);
  const value = wanted == TRUE ? evaluate(field(rule, RuleField.Value)) : notBool(wanted);
  if (isError(value)) reportError(group, id, value);
  else if (event == Event.Mutation) reportMutation(group, id, value);
  else if (event != Event.Violation) report(event, id, push(newList(1), value));
  else if (value == FALSE) reportViolation(group, rule, id);
  else if (value != TRUE) reportError(group, id, notBool(value));
  else if (tracing) report(Event.Passed, id);
  return true;
}

function reportMutation(group: i32, id: i32, changes: Value): void {
  const frozen = evaluate(field(group, GroupField.Frozen));
  if (isError(frozen)) reportError(group, id, frozen);
  else reportChanges(id, changes, frozen, isIdle(group));
}

function isIdle(group: i32): bool {
  return evaluate(field(group, GroupField.Idle)) == TRUE;
}

/** The details that violations and errors share, with room for one more. */
export function describe(group: i32, first: Value): Value {
  const details = push(newList(5), first);
  push(details, evaluate(field(group, GroupField.SubjectPath)));
  push(details, pathOf(item));
  return push(details, isIdle(group) ? push(newList(1), item) : NULL);
}

function reportError(group: i32, id: i32, error: Value): void {
  report(Event.RuleError, id, describe(group, error));
}

function reportViolation(group: i32, rule: i32, id: i32): void {
  if (field(rule, RuleField.At) != 0) {
    setLastRead(0);
    evaluate(field(rule, RuleField.At));
  }
  const path = pathOfRead(lastRead);
  report(Event.Violation, id, push(describe(group, evaluate(field(rule, RuleField.Message))), path));
}
