// OPA reads YAML with the library that kubectl uses, but does not first cut the text into sections as kubectl does.
import { compose } from '../../../documents/reading/compose.js';
import type { Node } from '../../../documents/reading/nodes.js';
import { Source, Unreadable } from '../../../documents/reading/source.js';
import { splitSections } from '../../../documents/reading/split.js';
import { checkMarks } from '../limits.js';
import { termOfJson, type Term } from '../terms.js';

const PREAMBLE = /^\ufeff?(?:(?:[ \t]*(?:#.*)?|%YAML[ \t]+0?1\.0?1\b.*)[\r\n])*/;
const NEXT_MARKER = /(?<=[\r\n])(?:---|\.\.\.)(?![^ \t\r\n])/;
/** The reader's refusals of what OPA may read. Undefined would let such a text pass a rule unread. */
const OWN_REFUSAL =
  /^(maps and lists nest|aliases expand|an invisible character|a `\?` or `:`|kubectl does not see)|a line break is expected$/;

/** The first document's root. OPA does not look at what follows its end, such as the rest of `[a] b`. */
function rootOf(text: string): Node | undefined {
  const source = new Source('', text);
  const [first] = splitSections(text);
  const syntax = first?.syntax === 'json' && text.slice(first.end).trim() === '' ? 'json' : 'yaml';
  const upTo = (end: number): Node | undefined => compose(source, { start: 0, end, syntax }, { added: 0 })?.root;
  try {
    return upTo(text.length);
  } catch (error) {
    if (!(error instanceof Unreadable) || !error.message.endsWith('a document separator is expected')) throw error;
    const root = upTo(error.offset);
    if (!root) throw error;
    const column = (offset: number): number => source.position(offset, false).column;
    const hasEnded =
      'flow' in root ? root.flow || column(error.offset) < column(root.start) : /["']/.test(text.charAt(root.start));
    if (!hasEnded) throw error;
    return root;
  }
}

/** The first document, or undefined if it is not YAML. */
export function readYaml(text: string): Term | undefined {
  const [document = ''] = text.replace(PREAMBLE, '').split(NEXT_MARKER, 1);
  checkMarks(document, /[\r\n,:[{]|[-?]\s/g);
  try {
    return termOfJson(rootOf(document)?.value ?? null);
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    if (!OWN_REFUSAL.test(error.message) && !document.startsWith('%TAG')) return undefined;
    throw new Error(`the YAML cannot be read: ${error.message}`, { cause: error });
  }
}
