// Policies see an object with the API server's defaults. This carries what they changed over to the object as written.
import {
  getKey,
  isObject,
  jsonEquals,
  setKey,
  stringAt,
  type Json,
  valueAt,
  type JsonObject,
  type Path,
} from '../documents/json.js';

/** `written`, with the differences between `defaulted` and `mutated` and with none of the defaults. */
export function withOwnChanges(written: JsonObject, defaulted: JsonObject, mutated: JsonObject): JsonObject {
  return carryMap(written, defaulted, mutated);
}

/** Where a path into `after` led in `before`. For an item that a policy added to a list, that is the list. */
export function pathBefore(path: Path, before: Json | undefined, after: Json | undefined): Path {
  const [step, ...rest] = path;
  if (step === undefined || before === after) return path;
  const inList = typeof step === 'number' && Array.isArray(before) && Array.isArray(after);
  const origin = inList ? knownOrigins(before, after)[step] : step;
  return origin === undefined ? [] : [origin, ...pathBefore(rest, valueAt(before, [origin]), valueAt(after, [step]))];
}

const pairings = new WeakMap<Json[], { before: Json[]; origins: (number | undefined)[] }>();

/** Pairing two lists is quadratic, and every violation in a list asks for the same pairing. */
function knownOrigins(before: Json[], after: Json[]): (number | undefined)[] {
  let pairing = pairings.get(after);
  if (pairing?.before !== before) pairings.set(after, (pairing = { before, origins: originsOf(before, after) }));
  return pairing.origins;
}

function carry(written: Json | undefined, defaulted: Json | undefined, mutated: Json): Json | undefined {
  if (jsonEquals(defaulted, mutated)) return written;
  if (isObject(defaulted) && isObject(mutated)) {
    const map = carryMap(isObject(written) ? written : {}, defaulted, mutated);
    return isObject(written) || Object.keys(map).length > 0 ? map : written;
  }
  if (Array.isArray(defaulted) && Array.isArray(mutated)) {
    const list = carryList(Array.isArray(written) ? written : [], defaulted, mutated);
    return Array.isArray(written) || list.length > 0 ? list : written;
  }
  return mutated;
}

function carryMap(written: JsonObject, defaulted: JsonObject, mutated: JsonObject): JsonObject {
  const removed = (key: string): boolean => Object.hasOwn(defaulted, key) && !Object.hasOwn(mutated, key);
  const result: JsonObject = Object.fromEntries(Object.entries(written).filter(([key]) => !removed(key)));
  for (const [key, value] of Object.entries(mutated)) {
    const carried = carry(getKey(written, key), getKey(defaulted, key), value);
    if (carried !== undefined) setKey(result, key, carried);
  }
  return result;
}

function carryList(written: Json[], defaulted: Json[], mutated: Json[]): Json[] {
  const origins = originsOf(defaulted, mutated);
  const sources = originsOf(written, defaulted);
  const carried = mutated.flatMap((item, index) => {
    const origin = origins[index];
    if (origin === undefined) return [item];
    const source = sources[origin];
    if (source !== undefined) return [carry(written[source], defaulted[origin], item) ?? null];
    // The token's volume gets a random name, so no manifest can speak of it. A changed toleration can be written out.
    const isToken = stringAt(item, ['name'])?.startsWith('kube-api-access-');
    return isToken || jsonEquals(defaulted[origin], item) ? [] : [item];
  });
  // What the server drops, such as a toleration that another one covers, no policy has removed.
  const kept = new Set(sources);
  return [...carried, ...written.filter((_, index) => !kept.has(index))];
}

const IDENTITIES = ['name', 'mountPath', 'containerPort', 'key'];

/** For each item of `after`, the index of the item of `before` that it came from. */
function originsOf(before: Json[], after: Json[]): (number | undefined)[] {
  const origins: (number | undefined)[] = after.map(() => undefined);
  const unclaimed = new Set(before.keys());
  const pairBy = (belongTogether: (origin: number, index: number) => boolean): void => {
    for (const index of after.keys()) {
      if (origins[index] !== undefined) continue;
      for (const origin of unclaimed) {
        if (!belongTogether(origin, index)) continue;
        origins[index] = origin;
        unclaimed.delete(origin);
        break;
      }
    }
  };
  pairBy((origin, index) => jsonEquals(before[origin], after[index]));
  for (const key of IDENTITIES) {
    const identity = (item?: Json): Json | undefined => (isObject(item) ? getKey(item, key) : undefined);
    pairBy(
      (origin, index) => identity(after[index]) !== undefined && identity(before[origin]) === identity(after[index]),
    );
  }
  pairBy((origin, index) => origin === index);
  return origins;
}
