// OPA's sprintf is Go's, given numbers and strings as they are and every other value as its Rego text.
import { lengthMeter } from '../limits.js';
import { NumberTerm, writeTerm, type Term } from '../terms.js';
import { formatOperand, goQuote, goTypeOf, type Directive, type Operand } from './go-verbs.js';

const DIRECTIVE = /%([#0+\- ]*)(\[[^\]]*\])?(\*|\d+)?(?:(\.)(?=.)(\[[^\]]*\])?(\*|\d+)?)?(\[[^\]]*\])?(.|$)/gsu;
/** Go's own bound on a width or a precision. */
const WIDEST = 1e6;

function operandOf(term: Term): Operand {
  if (typeof term === 'string') return term;
  if (!(term instanceof NumberTerm)) return writeTerm(term, (text) => goQuote(text));
  return term.integer ?? (Number.isFinite(Number(term.text)) ? Number(term.text) : term.text);
}

export function sprintf(format: string, terms: Term[]): string {
  const operands = terms.map(operandOf);
  const metered = lengthMeter();
  let next = 0;
  let reordered = false;

  function expand(_: string, flags: string, ...parts: (string | undefined)[]): string {
    const [widthIndex, width, point, precisionIndex, precision, verbIndex, verb = ''] = parts;
    // With %v, a plus asks for the names of a struct's fields.
    const directive: Directive = { verb, flags: verb === 'v' ? flags.replaceAll('+', '') : flags };
    let complaints = '';
    let badIndex = widthIndex !== undefined && (width === undefined ? point !== undefined : width !== '*');

    const seek = (index: string | undefined): void => {
      if (index === undefined) return;
      reordered = true;
      const position = /^\[\d+\]$/.test(index) ? Number(index.slice(1, -1)) : 0;
      if (position >= 1 && position <= operands.length) next = position - 1;
      else badIndex = true;
    };
    const size = (text: string, complaint: string, least: number): number | undefined => {
      const value = text !== '*' ? BigInt(text) : next < operands.length ? operands[next++] : undefined;
      if (typeof value === 'bigint' && value >= least && value <= WIDEST) return Number(value);
      complaints += `%!(${complaint})`;
      return undefined;
    };

    seek(widthIndex);
    const signedWidth = width === undefined ? undefined : size(width, 'BADWIDTH', -WIDEST);
    if (signedWidth !== undefined) directive.width = Math.abs(signedWidth);
    if (signedWidth !== undefined && signedWidth < 0) directive.flags += '-';
    seek(precisionIndex);
    if (point !== undefined) directive.precision = size(precision ?? '0', 'BADPREC', 0);
    seek(verbIndex);

    if (verb === '') return `${complaints}%!(NOVERB)`;
    if (verb === '%') return `${complaints}%`;
    if (badIndex) return `${complaints}%!${verb}(BADINDEX)`;
    if (next >= operands.length) return `${complaints}%!${verb}(MISSING)`;
    return complaints + metered(formatOperand(operands[next++] as Operand, directive));
  }

  const text = format.replace(DIRECTIVE, expand);
  if (reordered || next >= operands.length) return text;
  const describe = (operand: Operand): string =>
    `${goTypeOf(operand)}=${formatOperand(operand, { verb: 'v', flags: '' })}`;
  return `${text}%!(EXTRA ${operands.slice(next).map(describe).join(', ')})`;
}
