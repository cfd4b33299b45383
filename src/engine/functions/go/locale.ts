// `%f` and `%e` as the `format` of Kubernetes' CEL prints them: through Go's x/text, for the locale en-US.
import { formatFixed, scaleAndRound } from '../../../cel/go/strconv.js';

const nonFinite = (value: number): string => (Number.isNaN(value) ? 'NaN' : value > 0 ? '∞' : '-∞');
const signOf = (value: number): string => (value < 0 ? '-' : '');

function withCommas(whole: string): string {
  const head = whole.length % 3 || 3;
  return whole.slice(0, head) + whole.slice(head).replace(/\d{3}/g, ',$&');
}

/** `1,234.50`. */
export function localFixed(value: number, precision: number): string {
  if (!Number.isFinite(value)) return nonFinite(value);
  const digits = formatFixed(Math.abs(value), precision);
  return signOf(value) + digits.replace(/^\d+/, withCommas);
}

/** `1.234500×10⁰³`, always with six decimals: cel-go passes the precision on as a width. */
export function localScientific(value: number, width: number): string {
  if (!Number.isFinite(value)) return nonFinite(value).padStart(width);
  let exponent = Number(value.toExponential().split('e')[1]);
  if (scaleAndRound(value, 6 - exponent) === 10_000_000n) exponent++;
  const digits = String(scaleAndRound(value, 6 - exponent)).padStart(7, '0');
  const power = String(Math.abs(exponent))
    .padStart(2, '0')
    .replace(/\d/g, (digit) => '⁰¹²³⁴⁵⁶⁷⁸⁹'.charAt(Number(digit)));
  const text = `${signOf(value)}${digits.charAt(0)}.${digits.slice(1)}×10${exponent < 0 ? '⁻' : ''}${power}`;
  return text.padStart(width);
}
