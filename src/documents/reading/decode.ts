import { isUtf8 } from 'node:buffer';
import type { Finding } from './source.js';

export interface Decoded {
  text: string;
  error?: Finding;
  warning?: Finding;
}

const SAVE_AS_UTF8 = 'save the file as UTF-8';

/** UTF-8, or UTF-16 after a byte order mark. As in kubectl, bytes that are neither become U+FFFD. */
export function decode(content: Uint8Array | string): Decoded {
  const decoded = typeof content === 'string' ? { text: content } : decodeBytes(content);
  const text = decoded.text.startsWith('\ufeff') ? decoded.text.slice(1) : decoded.text;
  const offset = text.indexOf('\0');
  if (offset !== -1) {
    const message = 'the file holds NUL bytes: it is binary, UTF-32, or UTF-16 without a byte order mark';
    return { text, error: { offset, message, help: SAVE_AS_UTF8 } };
  }
  if (!('damaged' in decoded && decoded.damaged)) return { text };
  const message = 'some bytes are not valid in the encoding; kubectl reads each as U+FFFD';
  return { text, warning: { offset: Math.max(0, text.indexOf('\ufffd')), message, help: SAVE_AS_UTF8 } };
}

function decodeBytes(content: Uint8Array): { text: string; damaged: boolean } {
  const bytes = Buffer.from(content.buffer, content.byteOffset, content.byteLength);
  const mark = bytes.length < 2 ? 0 : bytes.readUInt16BE(0);
  if (mark !== 0xfffe && mark !== 0xfeff) return { text: bytes.toString('utf8'), damaged: !isUtf8(bytes) };
  const text = new TextDecoder(mark === 0xfffe ? 'utf-16le' : 'utf-16be').decode(bytes);
  return { text, damaged: text.includes('\ufffd') };
}
