// One evaluation: a parsed AdmissionReview in, events out.
import { CURRENT_RULE, Event, Fault, NULL, ProgramField, TRUE, Word } from '../../src/compiler/layout';
import { resetBudgets, startRuleBudget } from '../cost';
import { findEntry } from '../maps';
import { trackObject } from '../paths';
import { Value, fault, isError, isMap, newInt, newList, push, word } from '../values';
import { findCandidates } from './candidates';
import { enterRequest, enterSubject, request } from './definitions';
import { encodeResult, noteworthy, report, resetEvents } from './events';
import { runGroup } from './group';
import { asOld, authorless } from './options';
import { countOf, evaluate, memberOf, programField } from './program';

function entryOf(map: Value, name: Word): i32 {
  return isMap(map) ? findEntry(map, word(name)) : 0;
}

function valueOf(entry: i32): Value {
  return entry == 0 ? NULL : load<i32>(entry, 4);
}

function bindRoots(review: Value): void {
  const request = valueOf(entryOf(review, Word.request));
  const object = entryOf(request, asOld ? Word.oldObject : Word.object);
  enterRequest(request, valueOf(object), valueOf(entryOf(request, Word.oldObject)));
  trackObject(object == 0 ? NULL : load<i32>(object), valueOf(object));
}

function isWellFormed(review: Value): bool {
  if (isError(review)) {
    report(Event.Malformed, 0, push(push(newList(2), newInt(-1)), review));
    return false;
  }
  enterSubject(review);
  const checks = programField(ProgramField.Checks);
  for (let i = 0; i < countOf(checks); i++) {
    if (evaluate(memberOf(checks, i)) == TRUE) continue;
    report(Event.Malformed, 0, push(newList(1), newInt(i)));
    return false;
  }
  return true;
}

function runGroups(entrypoint: i32): void {
  const groups = programField(ProgramField.Groups);
  const size = ((countOf(groups) + 31) >> 5) << 2;
  const candidates = findCandidates(entrypoint, size);
  for (let offset = 0; offset < size; offset += 4) {
    for (let bits = load<i32>(candidates + offset); bits != 0; bits &= bits - 1) {
      const id = (offset << 3) + ctz(bits);
      runGroup(memberOf(groups, id), id);
    }
  }
}

function freshBudget(): void {
  resetBudgets();
  startRuleBudget();
}

export function judgeReview(review: Value, entrypoint: i32): Value {
  resetEvents();
  freshBudget();
  bindRoots(review);
  if (!isWellFormed(review)) return encodeResult(NULL);
  const author = authorless ? entryOf(request, Word.userInfo) : 0;
  if (author != 0) store<i32>(author, fault(Fault.NoAuthor), 4);
  runGroups(entrypoint);
  store<i32>(CURRENT_RULE, -1);
  freshBudget();
  if (noteworthy) report(Event.Summary, 0, evaluate(programField(ProgramField.Summary)));
  return encodeResult(valueOf(entryOf(request, Word.uid)));
}
