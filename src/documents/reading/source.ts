import type { Position } from '../diagnostic.js';

/** Something to tell the user about a place in a file's text. */
export interface Finding {
  offset: number;
  message: string;
  help?: string;
}

/** Ends the reading of one document. Its message never quotes a value, which may be a Secret's. */
export class Unreadable extends Error implements Finding {
  constructor(
    readonly offset: number,
    message: string,
    readonly help?: string,
  ) {
    super(message);
  }
}

/** The decoded text of a file. */
export class Source {
  #lineStarts: number[] | undefined;

  constructor(
    readonly file: string,
    readonly text: string,
  ) {}

  position(offset: number, showLine: boolean): Position {
    const starts = (this.#lineStarts ??= lineStarts(this.text));
    let low = 0;
    let high = starts.length - 1;
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((starts[middle] as number) <= offset) low = middle;
      else high = middle - 1;
    }
    const start = starts[low] as number;
    const position: Position = { file: this.file, line: low + 1, column: offset - start + 1 };
    if (showLine) {
      let end = starts[low + 1] ?? this.text.length;
      while (end > start && isLineBreak(this.text[end - 1])) end--;
      position.sourceLine = this.text.slice(start, end);
    }
    return position;
  }
}

export function isLineBreak(character: string | undefined): boolean {
  return character === '\n' || character === '\r';
}

/** The offset of the line break that ends the line at `offset`, or the length of the text. */
export function endOfLine(text: string, offset: number): number {
  let end = offset;
  while (end < text.length && !isLineBreak(text[end])) end++;
  return end;
}

export function startOfLine(text: string, offset: number): number {
  let start = offset;
  while (start > 0 && !isLineBreak(text[start - 1])) start--;
  return start;
}

function lineStarts(text: string): number[] {
  const starts = [0];
  const lineBreak = /\r\n?|\n/g;
  while (lineBreak.test(text)) starts.push(lineBreak.lastIndex);
  return starts;
}
