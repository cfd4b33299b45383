// The events of one evaluation. Each is encoded at once, on the budget of the rule that reports it.
import { Event, NULL, TRUE, Tag } from '../../src/compiler/layout';
import { allocate } from '../arena';
import { charge, exhausted } from '../cost';
import * as ascii from '../json/characters';
import { LONGEST_ENCODED, encodeNext, encodeString } from '../json/encode';
import { finishText, startText, writeByte, writePacked, writeText, writeUnsigned } from '../text-builder';
import { ABSENT, Value, elementAt, isString, lengthOf, newBool, newList, push } from '../values';

// `[{"resul`, `t":[` and `]}]`: the result set of OPA's ABI, first character in the lowest byte.
const OPENING_1: u64 = 0x6c75736572227b5b;
const OPENING_2: u64 = 0x5b3a2274;
const CLOSING: u64 = 0x5d7d5d;

// What the engine's work on an event costs: on a violation or an error, and on any other that it must act on.
const FINDING_COST = 400;
const EVENT_COST = 100;
/** That work comes after the last look at the clock, so findings past this many cost ten times as much. */
const USUAL_FINDINGS = 25000;

// A linked list. A link is the next link, the event, its number and its encoded details.
let first: i32 = 0;
let last: i32 = 0;
let findings: i32 = 0;
let detailBytes: i32 = 0;
let lastFrozen: Value = ABSENT;

/** Whether anything was reported that a log might mention. */
export let noteworthy = false;

export function resetEvents(): void {
  first = last = findings = detailBytes = 0;
  lastFrozen = ABSENT;
  noteworthy = false;
}

/**
 * `details` is a list. If it is too large for what is left of the budget, the event goes without, and one that means
 * nothing without them becomes an error.
 */
export function report(event: Event, id: i32, details: Value = NULL): void {
  let text = ABSENT;
  if (details != NULL) {
    startText();
    for (let i = 0; i < lengthOf(details); i++) encodeNext(elementAt(details, i));
    text = finishText(Tag.JsonText);
    if (detailBytes + lengthOf(text) > LONGEST_ENCODED) charge(i32.MAX_VALUE);
    if (!exhausted()) detailBytes += lengthOf(text);
    else {
      text = ABSENT;
      if (event == Event.Selected) event = Event.GroupError;
      if (event == Event.Mutation || event == Event.Annotation) event = Event.RuleError;
    }
  }
  const link = allocate(16);
  store<i32>(link, 0);
  store<i32>(link, event, 4);
  store<i32>(link, id, 8);
  store<i32>(link, text, 12);
  if (last == 0) first = link;
  else store<i32>(last, link);
  last = link;
  if (event < Event.GroupError || event > Event.Delegation) return;
  noteworthy = true;
  if (event > Event.Violation) charge(EVENT_COST);
  else charge(++findings > USUAL_FINDINGS ? 10 * FINDING_COST : FINDING_COST);
}

/** The frozen paths are written once, since an object with many pods has many of them and many mutations. */
export function reportChanges(id: i32, changes: Value, frozen: Value, idle: bool): void {
  report(
    Event.Mutation,
    id,
    push(push(push(newList(3), changes), frozen == lastFrozen ? TRUE : frozen), newBool(idle)),
  );
  if (load<i32>(last, 4) == Event.Mutation) lastFrozen = frozen;
}

/** `[{"result": [uid, …events]}]`. */
export function encodeResult(uid: Value): Value {
  startText();
  writePacked(OPENING_1);
  writePacked(OPENING_2);
  if (isString(uid)) encodeString(uid);
  else writePacked(ascii.TEXT_NULL);
  for (let link = first; link != 0; link = load<i32>(link)) {
    writeByte(ascii.COMMA);
    writeByte(ascii.OPEN_BRACKET);
    writeUnsigned(load<i32>(link, 4));
    writeByte(ascii.COMMA);
    writeUnsigned(load<i32>(link, 8));
    if (load<i32>(link, 12) != ABSENT) writeText(load<i32>(link, 12));
    writeByte(ascii.CLOSE_BRACKET);
  }
  writePacked(CLOSING);
  return finishText(Tag.JsonText);
}
