// The host functions that the runtime and the compiler rely on, whatever the policies call.
import { timeText } from './time.js';
import { Data, Opaque, Optional, TypeValue, Uint, type HostLibrary, type Value } from './values.js';

/** Any value as it should read in a message. */
export function textOf(value: Value): string {
  if (typeof value !== 'object' || value === null) return String(value);
  if (Array.isArray(value)) return `[${value.map(textOf).join(', ')}]`;
  if (value instanceof Map)
    return `{${[...value].map(([key, entry]) => `${textOf(key)}: ${textOf(entry)}`).join(', ')}}`;
  if (value instanceof Optional) return value.value === undefined ? 'none' : textOf(value.value);
  if (value instanceof Uint) return String(value.value);
  if (value instanceof TypeValue) return value.name;
  if (value instanceof Opaque) return timeText(value) ?? value.identity;
  return value instanceof Data ? String(value.json) : Buffer.from(value).toString();
}

export const runtime: HostLibrary = {
  '@text': ([value = null]) => textOf(value),
  // A number's text is rounded on its way here, so it only has to go back.
  '@double': ([value]) => value,
};
