// A supplied built-in works in the host's memory, which the module's limit does not bound.

/** Of a call's operands together, and of its result, as Rego writes them. */
const LONGEST_TEXT = 12 * 2 ** 20;
/** A little more than the largest review holds. */
const MOST_VALUES = 500_000;

/** Call it before making text of this length. */
export function checkLength(length: number): void {
  if (length > LONGEST_TEXT) throw new Error(`a built-in may take or give ${LONGEST_TEXT / 2 ** 20} MiB of text`);
}

/** Call it before making this many values. */
export function checkCount(count: number): void {
  if (count > MOST_VALUES) throw new Error(`a built-in may make ${MOST_VALUES} values`);
}

/** Gives a function that passes each piece of one text through, until together they are too long. */
export function lengthMeter(): (piece: string) => string {
  let length = 0;
  return (piece) => {
    checkLength((length += piece.length));
    return piece;
  };
}

/** Call it before parsing `text`, in which each of `marks` may start a value. */
export function checkMarks(text: string, marks: RegExp): void {
  const found = text.matchAll(marks);
  for (let count = 1; !found.next().done; count++) checkCount(count);
}
