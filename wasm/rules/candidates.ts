// Which groups could match the request, as one bit each. A group that is ruled out here costs nothing more.
import { DimensionField, ProgramField } from '../../src/compiler/layout';
import { allocate } from '../arena';
import { find } from '../maps';
import { ABSENT, isString } from '../values';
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
  const key = evaluate(field(dimension, DimensionField.Key));
  // With no key nothing is ruled out, and the groups that need one fail closed by themselves.
  if (!isString(key)) return;
  const possible = copyMask(field(dimension, DimensionField.OpenMask), size);
  const listed = find(field(dimension, DimensionField.GroupsByKey), key);
  for (let i = 0; listed != ABSENT && i < countOf(listed); i++) {
    const group = memberOf(listed, i);
    store<u8>(possible + (group >> 3), (<i32>load<u8>(possible + (group >> 3))) | (1 << (group & 7)));
  }
  for (let offset = 0; offset < size; offset += 4) {
    store<i32>(candidates + offset, load<i32>(candidates + offset) & load<i32>(possible + offset));
  }
}
