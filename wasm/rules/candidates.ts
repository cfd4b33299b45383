// Which groups could match the request, as one bit each. A group that is ruled out here costs nothing more.
import { DimensionField, LONGEST_PREFIX, Lookup, ProgramField } from '../../src/compiler/layout';
import { allocate } from '../arena';
import { charge } from '../cost';
import { find } from '../maps';
import * as node from '../values';
import { ABSENT, Value, isString, lengthOf } from '../values';
import { tracing } from './options';
import { countOf, evaluate, field, memberOf, programField } from './program';

function copyMask(mask: i32, size: i32): i32 {
  const copy = allocate(size);
  for (let offset = 0; offset < size; offset += 4) store<i32>(copy + offset, load<i32>(mask + offset));
  return copy;
}

/** The address of `size` bytes of bits. */
export function findCandidates(entrypoint: i32, size: i32): i32 {
  const candidates = copyMask(memberOf(programField(ProgramField.PhaseMasks), entrypoint), size);
  // A trace says why each group did not match, which only its conditions know.
  if (tracing) return candidates;
  const dimensions = programField(ProgramField.Dimensions);
  for (let i = 0; i < countOf(dimensions); i++) narrow(candidates, size, memberOf(dimensions, i));
  return candidates;
}

function narrow(candidates: i32, size: i32, dimension: i32): void {
  const open = field(dimension, DimensionField.OpenMask);
  let bound = 0;
  for (let offset = 0; offset < size; offset += 4) bound |= load<i32>(candidates + offset) & ~load<i32>(open + offset);
  if (bound == 0) return;

  const possible = copyMask(open, size);
  const probe = evaluate(field(dimension, DimensionField.Probe));
  // Without a probe nothing is ruled out, and the groups that need it fail closed by themselves.
  if (!lookUp(field(dimension, DimensionField.Lookup), probe, field(dimension, DimensionField.GroupsByKey), possible))
    return;
  for (let offset = 0; offset < size; offset += 4) {
    store<i32>(candidates + offset, load<i32>(candidates + offset) & load<i32>(possible + offset));
  }
}

/** Sets the bits of the groups that the probe leads to. False if it is not of the shape that the lookup needs. */
function lookUp(lookup: Lookup, probe: Value, groupsByKey: Value, mask: i32): bool {
  if (lookup == Lookup.Labels) return lookUpLabels(probe, groupsByKey, mask);
  if (!isString(probe)) return false;
  if (lookup == Lookup.Exact) include(find(groupsByKey, probe), mask);
  else {
    for (let length = min(lengthOf(probe), LONGEST_PREFIX); length >= 0; length--) {
      include(find(groupsByKey, node.newString(node.dataOf(probe), length)), mask);
    }
  }
  return true;
}

function lookUpLabels(labelMaps: Value, groupsByKey: Value, mask: i32): bool {
  if (!node.isList(labelMaps)) return false;
  for (let i = 0; i < lengthOf(labelMaps); i++) {
    const labels = node.elementAt(labelMaps, i);
    if (!node.isMap(labels) || charge(lengthOf(labels) << 2)) return false;
    for (let j = 0; j < lengthOf(labels); j++) {
      const groupsByValue = find(groupsByKey, node.keyAt(labels, j));
      if (groupsByValue != ABSENT) include(find(groupsByValue, node.valueAt(labels, j)), mask);
    }
  }
  return !charge(0);
}

function include(groups: i32, mask: i32): void {
  for (let i = 0; groups != ABSENT && i < countOf(groups); i++) {
    const group = memberOf(groups, i);
    store<u8>(mask + (group >> 3), (<i32>load<u8>(mask + (group >> 3))) | (1 << (group & 7)));
  }
}
