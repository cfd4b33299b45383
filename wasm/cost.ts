// The cost budget. Work that can grow with the input is charged before it is done.
import { EVALUATION_BUDGET, RULE_BUDGET } from '../src/compiler/layout';

let remaining: i32 = 0;
let unallotted: i32 = 0;

export function resetBudgets(): void {
  remaining = 0;
  unallotted = EVALUATION_BUDGET;
}

export function startRuleBudget(): void {
  if (remaining > 0) unallotted += remaining;
  remaining = min(unallotted, RULE_BUDGET);
  unallotted -= remaining;
}

/** True when the budget is spent, in which case the caller gives up. */
export function charge(units: i32): bool {
  remaining = max(remaining - units, -1);
  return remaining < 0;
}

export function chargeBytes(bytes: i64): bool {
  return charge(<i32>min<i64>(bytes >> 4, RULE_BUDGET) + 1);
}

/** Once true it stays true for the rule, so no `||` can hide that a result is incomplete. */
export function exhausted(): bool {
  return remaining < 0;
}
