// How the engine wants this evaluation run. It says so in OPA's `data`, which is empty for an ordinary request.
import { TRUE, Word } from '../../src/compiler/layout';
import { find } from '../maps';
import { ABSENT, Value, intOf, word } from '../values';

/** Only the rules numbered from `fromRule` up to, but not including, `toRule` run. */
export let fromRule: i32 = 0;
export let toRule: i32 = 0;
/** An earlier evaluation selected the group of `fromRule`, and only this subject of it runs. */
export let onlySubject: i32 = -1;
/** An earlier evaluation also found that the subject's conditions hold. */
export let resumed = false;
export let tracing = false;
/** The old object stands in for the new one. */
export let asOld = false;
export let authorless = false;

function numberOr(data: Value, name: Word, fallback: i32): i32 {
  const value = find(data, word(name));
  return value == ABSENT ? fallback : <i32>intOf(value);
}

export function readOptions(data: Value): void {
  fromRule = numberOr(data, Word.fromRule, 0);
  toRule = numberOr(data, Word.toRule, i32.MAX_VALUE);
  onlySubject = numberOr(data, Word.subject, -1);
  resumed = find(data, word(Word.resumed)) == TRUE;
  tracing = find(data, word(Word.trace)) == TRUE;
  asOld = find(data, word(Word.asOld)) == TRUE;
  authorless = find(data, word(Word.authorless)) == TRUE;
}
