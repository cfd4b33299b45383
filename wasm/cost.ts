// The cost budget. Work that can grow with the input is charged before it is done.
import { CLOCK, Clock, EVALUATION_BUDGET, GROUP_RESERVE, READ_CLOCK, RULE_BUDGET } from '../src/compiler/layout';
import { opa_builtin0 } from './env';

/** Units say little about time on a busy machine, so the host is asked for the time after so many. */
const CLOCK_INTERVAL = 100000;

let remaining: i32 = 0;
let unallotted: i32 = 0;
/** When `remaining` falls below this, either the clock is due or the budget is spent. */
let checkpoint: i32 = 0;
let late = false;

export function resetBudgets(): void {
  remaining = 0;
  checkpoint = -CLOCK_INTERVAL;
  unallotted = EVALUATION_BUDGET;
  late = false;
}

/** Whatever earlier groups have spent of the budget or the time, an ordinary policy is still judged. */
export function reserveForGroup(): void {
  unallotted = max(unallotted, GROUP_RESERVE - max(remaining, 0));
}

export function startRuleBudget(): void {
  const untilClock = remaining - checkpoint;
  if (remaining > 0) unallotted += remaining;
  remaining = min(unallotted, RULE_BUDGET);
  unallotted -= remaining;
  checkpoint = max(remaining - untilClock, 0);
}

/** True when the budget is spent, in which case the caller gives up. */
export function charge(units: i32): bool {
  remaining -= units;
  return remaining < checkpoint && mustStop();
}

function mustStop(): bool {
  if (remaining >= 0 && !late && isPastDeadline()) {
    late = true;
    remaining = -1;
    unallotted = 0;
  }
  remaining = max(remaining, -1);
  checkpoint = max(remaining - CLOCK_INTERVAL, 0);
  return remaining < 0;
}

/** The host answers in a word of memory. A result would be allocated and parsed, in the middle of any other work. */
function isPastDeadline(): bool {
  if (load<i32>(CLOCK) != Clock.None) opa_builtin0(READ_CLOCK, 0);
  return load<i32>(CLOCK) == Clock.Late;
}

export function chargeBytes(bytes: i64): bool {
  return inline.always(charge(<i32>min<i64>(bytes >> 4, RULE_BUDGET) + 1));
}

/** Once true it stays true for the rule, so no `||` can hide that a result is incomplete. */
export function exhausted(): bool {
  return remaining < 0;
}
