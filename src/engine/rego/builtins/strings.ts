import { checkCount } from '../limits.js';
import { NumberTerm, type Term } from '../terms.js';
import { itemsOf, stringOf, type Builtin } from './builtin.js';
import { sprintf } from './sprintf.js';

const stringsOf = (term: Term | undefined): string[] =>
  typeof term === 'string' ? [term] : itemsOf(term).map(stringOf);

const anyMatch =
  (method: 'startsWith' | 'endsWith'): Builtin =>
  ([search, base]) => {
    const affixes = stringsOf(base);
    return stringsOf(search).some((text) => affixes.some((affix) => text[method](affix)));
  };

export const stringBuiltins = {
  sprintf: ([format, values]) => (Array.isArray(values) ? sprintf(stringOf(format), values) : undefined),
  'strings.any_prefix_match': anyMatch('startsWith'),
  'strings.any_suffix_match': anyMatch('endsWith'),
  'strings.count': ([search, part]) => {
    const text = stringOf(search);
    return new NumberTerm(part === '' ? [...text].length + 1 : text.split(stringOf(part)).length - 1);
  },
  indexof_n: ([haystack, needle]) => {
    const [text, sought] = [stringOf(haystack), stringOf(needle)];
    if (sought === '') return undefined;
    const indexes: Term[] = [];
    let [index, offset] = [0, 0];
    for (const character of text) {
      if (text.startsWith(sought, offset)) checkCount(indexes.push(new NumberTerm(index)));
      index++;
      offset += character.length;
    }
    return indexes;
  },
  'glob.quote_meta': ([pattern]) => stringOf(pattern).replace(/[*?\\[\]{}]/g, '\\$&'),
  trace: ([note]) => (typeof note === 'string' ? true : undefined),
} satisfies Record<string, Builtin>;
