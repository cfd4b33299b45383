// OPA's Wasm ABI 1.2, as far as @open-policy-agent/opa-wasm uses it.
import { CURRENT_RULE, ProgramField, Tag } from '../src/compiler/layout';
import { allocate, arenaTop, resetArena } from './arena';
import { resetBudgets, startRuleBudget } from './cost';
import { encode } from './json/encode';
import { parseJson } from './json/parse';
import { readOptions } from './rules/options';
import { programField } from './rules/program';
import { judgeReview } from './rules/review';
import { finishText, startText } from './text-builder';
import { Value, dataOf, tagOf } from './values';

export const opa_wasm_abi_version: i32 = 1;
export const opa_wasm_abi_minor_version: i32 = 2;

/** One byte more than was asked for, for the zero with which the parser ends its text. */
export function opa_malloc(size: i32): i32 {
  resetArena(arenaTop());
  return allocate(size + 1);
}

export function opa_heap_ptr_get(): i32 {
  return arenaTop();
}

export function opa_heap_ptr_set(address: i32): void {
  resetArena(address);
}

/** Text that is not JSON gives an error value, which a rule cannot mistake for data. */
export function opa_json_parse(address: i32, length: i32): Value {
  return parseJson(address, length);
}

export function opa_json_dump(value: Value): i32 {
  if (tagOf(value) == Tag.JsonText) return dataOf(value);
  resetBudgets();
  startRuleBudget();
  startText();
  encode(value);
  return dataOf(finishText(Tag.JsonText));
}

export function builtins(): Value {
  return programField(ProgramField.Builtins);
}

export function entrypoints(): Value {
  return programField(ProgramField.Entrypoints);
}

/** The ABI's last argument, the format of the result, is always JSON here. */
export function opa_eval(_reserved: i32, entrypoint: i32, data: Value, input: i32, length: i32, heap: i32): i32 {
  store<i32>(CURRENT_RULE, -1);
  resetArena(heap + 1);
  readOptions(data);
  return dataOf(judgeReview(parseJson(input, length), entrypoint));
}
