import { isObject, type Json } from '../../documents/json.js';
import type { Query } from '../../formats/rego/settings.js';

/** The messages in a rule's value. A value that could be a refusal is never read as none. */
export function messagesOf(value: Json | undefined, { entrypoint, path }: Query): string[] {
  const rule = ['data', ...entrypoint.split('/'), ...path].join('.');
  if (value === undefined) throw new Error(`${rule} is undefined, where a set of messages was expected`);
  if (typeof value === 'boolean') return value ? [`${rule} is true`] : [];

  const messageOf = (item: Json): string => {
    const message = isObject(item) ? item.msg : item;
    if (typeof message !== 'string')
      throw new Error(`${rule} gave neither a string nor an object with a string \`msg\``);
    return message;
  };
  // A module keeps its sets in no particular order.
  if (Array.isArray(value)) return value.map(messageOf).sort();
  // In Rego v1, `deny[msg] if …` makes an object, with true for each message.
  if (isObject(value) && Object.values(value).every((item) => item === true)) return Object.keys(value).sort();
  return [messageOf(value)];
}

/** Whether a collection of lists has `name` in one of them. */
export function waives(value: Json | undefined, name: string): boolean {
  return Array.isArray(value) && value.some((names) => Array.isArray(names) && names.includes(name));
}
