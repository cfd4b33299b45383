// How far one text is from another, for policies that catch misspellings.
import { distance } from 'fastest-levenshtein';
import { fail, overload, string } from './overloads.js';
import type { HostLibrary } from './values.js';

/** The work grows with the product of the lengths. */
const MAX_LENGTH = 1024;

/** The library counts UTF-16 units, so where a character takes two, each is given a unit of its own. */
function oneUnitEach(texts: string[]): string[] {
  if (!texts.some((text) => /[\ud800-\udfff]/.test(text))) return texts;
  const units = new Map<string, string>();
  const unitOf = (character: string): string => {
    if (!units.has(character)) units.set(character, String.fromCharCode(units.size));
    return units.get(character) as string;
  };
  // What is cut short here is still too long.
  return texts.map((text) => Array.from(text.slice(0, 2 * MAX_LENGTH + 1), unitOf).join(''));
}

export const spelling: HostLibrary = {
  editDistance: overload([string, string], (first, second) => {
    const [left = '', right = ''] = oneUnitEach([first, second]);
    return Math.max(left.length, right.length) > MAX_LENGTH
      ? fail(`editDistance takes texts of at most ${MAX_LENGTH} characters`)
      : BigInt(distance(left, right));
  }),
};
