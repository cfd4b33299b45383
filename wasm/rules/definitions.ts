// The names that expressions read: the roots, and definitions that are evaluated when first needed.
import { Fault, Lifetime, NULL } from '../../src/compiler/layout';
import { exhausted } from '../cost';
import { lastRead, setLastRead } from '../paths';
import { ABSENT, Value, fault } from '../values';

export let request: Value = NULL;
export let object: Value = NULL;
export let oldObject: Value = NULL;
export let subject: Value = NULL;
export let item: Value = NULL;

// A slot's value is good while its stamp is the one of its lifetime. Stamps are never used twice, so no slot shows
// what an earlier request left in it.
const stamps = <i32>memory.data(24, 8);
let lastStamp: i64 = 0;

function renew(lifetime: Lifetime): void {
  lastStamp++;
  for (let shorter = <i32>lifetime; shorter <= Lifetime.Item; shorter++) store<i64>(stamps + (shorter << 3), lastStamp);
}

export function enterRequest(newRequest: Value, newObject: Value, newOldObject: Value): void {
  request = newRequest;
  object = newObject;
  oldObject = newOldObject;
  subject = item = NULL;
  renew(Lifetime.Evaluation);
}

export function enterSubject(value: Value): void {
  subject = value;
  item = NULL;
  renew(Lifetime.Subject);
}

export function enterItem(value: Value): void {
  item = value;
  renew(Lifetime.Item);
}

// A slot holds its expression, lifetime, stamp, last field read and value, at these offsets.
const LIFETIME = 4;
const STAMP = 8;
const READ = 16;
const VALUE = 24;

export function force(slot: i32): Value {
  const lifetime = load<i32>(slot, LIFETIME);
  const stamp = load<i64>(stamps + (lifetime << 3));
  if (load<i64>(slot, STAMP) != stamp) {
    const outerRead = lastRead;
    setLastRead(0);
    store<i64>(slot, stamp, STAMP);
    store<i64>(slot, 0, READ);
    store<i32>(slot, ABSENT, VALUE);
    store<i32>(slot, call_indirect<Value>(load<i32>(slot)), VALUE);
    if (lifetime != Lifetime.Evaluation) store<i64>(slot, lastRead, READ);
    // The next rule has a budget of its own, and may get further.
    if (exhausted()) store<i64>(slot, 0, STAMP);
    setLastRead(outerRead);
  }
  // A field that the expression read itself says more than one read for a variable.
  if (lastRead == 0) setLastRead(load<i64>(slot, READ));
  const value = load<i32>(slot, VALUE);
  return value == ABSENT ? fault(Fault.Cycle) : value;
}
