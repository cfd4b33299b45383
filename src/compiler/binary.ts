// WebAssembly's binary format, as far as the compiler reads and writes it.

export const Section = {
  custom: 0,
  type: 1,
  import: 2,
  function: 3,
  table: 4,
  export: 7,
  element: 9,
  code: 10,
  data: 11,
  dataCount: 12,
} as const;

export const Op = {
  block: 0x02,
  loop: 0x03,
  if: 0x04,
  else: 0x05,
  end: 0x0b,
  br: 0x0c,
  brIf: 0x0d,
  call: 0x10,
  localGet: 0x20,
  localSet: 0x21,
  localTee: 0x22,
  globalGet: 0x23,
  i32Const: 0x41,
  i32Eq: 0x46,
  i32LtS: 0x48,
  i32GeS: 0x4e,
  i32Add: 0x6a,
} as const;

export const Type = { i32: 0x7f, funcref: 0x70, func: 0x60, none: 0x40 } as const;

export const PAGE_SIZE = 65536;
export const HEADER_SIZE = 8;

export function unsigned(value: number, bytes: number[] = []): number[] {
  for (; value > 0x7f; value >>>= 7) bytes.push((value & 0x7f) | 0x80);
  bytes.push(value);
  return bytes;
}

export function signed(value: number, bytes: number[] = []): number[] {
  for (; value > 0x3f || value < -0x40; value >>= 7) bytes.push((value & 0x7f) | 0x80);
  bytes.push(value & 0x7f);
  return bytes;
}

export type Chunk = Uint8Array | readonly number[];

export function concatenate(chunks: readonly Chunk[]): Uint8Array {
  const bytes = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, offset);
    offset += chunk.length;
  }
  return bytes;
}

/** Bytes with their length in front. */
export function sized(bytes: Chunk): Uint8Array {
  return concatenate([unsigned(bytes.length), bytes]);
}

export function name(text: string): Uint8Array {
  return sized(Buffer.from(text));
}

export function customSection(title: string, content: Chunk): Uint8Array {
  return concatenate([[Section.custom], sized(concatenate([name(title), content]))]);
}

export class Reader {
  constructor(
    private readonly bytes: Uint8Array,
    private offset = 0,
  ) {}

  get done(): boolean {
    return this.offset >= this.bytes.length;
  }

  byte(): number {
    return this.bytes[this.offset++] ?? 0;
  }

  unsigned(): number {
    let value = 0;
    for (let scale = 1; ; scale *= 0x80) {
      const byte = this.byte();
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return value;
    }
  }

  sized(): Uint8Array {
    const length = this.unsigned();
    return this.bytes.subarray(this.offset, (this.offset += length));
  }

  name(): string {
    const bytes = this.sized();
    return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString();
  }

  rest(): Uint8Array {
    return this.bytes.subarray(this.offset);
  }
}

export interface RawSection {
  id: number;
  content: Uint8Array;
}

export function readSections(module: Uint8Array): RawSection[] {
  const sections: RawSection[] = [];
  for (const reader = new Reader(module, HEADER_SIZE); !reader.done;) {
    sections.push({ id: reader.byte(), content: reader.sized() });
  }
  return sections;
}
