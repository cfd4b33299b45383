// The module's constant memory: values laid out as the runtime's nodes, and the program's records.
import type { Literal } from '../cel/ast.js';
import type { Json } from '../documents/json.js';
import { CONSTANTS, FALSE, LARGEST_UNINDEXED_MAP, NODE_SIZE, NULL, TRUE, Tag } from './layout.js';

export class Constants {
  private buffer = Buffer.alloc(4096);
  private size = 0;
  private readonly shared = new Map<Json, number>();

  /** The address after the last constant. */
  get end(): number {
    return CONSTANTS + this.size;
  }

  get bytes(): Uint8Array {
    return this.buffer.subarray(0, this.size);
  }

  /** Zeroed memory. */
  reserve(size: number): number {
    const address = this.end;
    this.size += (size + 7) & ~7;
    if (this.size > this.buffer.length) this.buffer = Buffer.concat([this.buffer], this.size * 2);
    return address;
  }

  record(words: readonly number[], size = words.length * 4): number {
    const address = this.reserve(size);
    words.forEach((word, position) => this.buffer.writeInt32LE(word, address - CONSTANTS + position * 4));
    return address;
  }

  array(words: readonly number[]): number {
    return this.record([words.length, ...words]);
  }

  /** Bytes, with a zero after them. */
  raw(bytes: Uint8Array): number {
    const address = this.reserve(bytes.length + 1);
    this.buffer.set(bytes, address - CONSTANTS);
    return address;
  }

  text(tag: Tag, bytes: Uint8Array): number {
    return this.record([tag, bytes.length, this.raw(bytes), 0]);
  }

  list(elements: readonly number[]): number {
    return this.record([Tag.List, elements.length, this.record(elements), 0]);
  }

  map(entries: readonly (readonly [key: string, value: number])[]): number {
    const pairs = this.record(entries.flatMap(([key, value]) => [this.json(key), value]));
    // The runtime must not build this index itself: it would point into memory that the next request takes.
    const index = entries.length > LARGEST_UNINDEXED_MAP ? this.index(entries, pairs) : 0;
    return this.record([Tag.Map, entries.length, pairs, index]);
  }

  json(value: Json): number {
    if (value === null) return NULL;
    if (typeof value === 'boolean') return value ? TRUE : FALSE;
    let address = this.shared.get(value);
    if (address === undefined) this.shared.set(value, (address = this.layOut(value)));
    return address;
  }

  literal(literal: Literal): number {
    switch (literal.type) {
      case 'null':
        return NULL;
      case 'bool':
      case 'string':
      case 'int':
        return this.json(literal.value);
      case 'uint':
        return this.number(Tag.Uint, literal.value);
      case 'double':
        return this.number(Tag.Double, literal.value);
      case 'bytes':
        return this.text(Tag.Bytes, literal.value);
      case 'type':
        return this.record([Tag.Type, this.json(literal.value), 0, 0]);
    }
  }

  private layOut(value: Exclude<Json, null | boolean>): number {
    if (typeof value === 'string') return this.text(Tag.String, Buffer.from(value));
    if (typeof value === 'bigint' || Number.isSafeInteger(value)) return this.number(Tag.Int, BigInt(value as number));
    if (typeof value === 'number') return this.number(Tag.Double, value);
    if (Array.isArray(value)) return this.list(value.map((element) => this.json(element)));
    return this.map(Object.entries(value).map(([key, entry]) => [key, this.json(entry)]));
  }

  private number(tag: Tag, value: bigint | number): number {
    const address = this.record([tag], NODE_SIZE);
    const offset = address - CONSTANTS + 8;
    if (typeof value === 'number') this.buffer.writeDoubleLE(value, offset);
    else this.buffer.writeBigUInt64LE(BigInt.asUintN(64, value), offset);
    return address;
  }

  private index(entries: readonly (readonly [string, number])[], pairs: number): number {
    const keys = entries.map(([key], position) => ({ bytes: Buffer.from(key), address: pairs + position * 8 }));
    keys.sort((left, right) => left.bytes.length - right.bytes.length || left.bytes.compare(right.bytes));
    return this.record(keys.map(({ address }) => address));
  }
}
