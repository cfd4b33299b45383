// How far one text is from another, for policies that catch misspellings.
import { distance } from 'fastest-levenshtein';
import { fail, overload, string } from './overloads.js';
import type { HostLibrary } from './values.js';

/** The work grows with the product of the lengths. */
const MAX_LENGTH = 1024;

export const spelling: HostLibrary = {
  editDistance: overload([string, string], (left, right) =>
    Math.max(left.length, right.length) > MAX_LENGTH
      ? fail(`editDistance takes texts of at most ${MAX_LENGTH} characters`)
      : BigInt(distance(left, right)),
  ),
};
