import type { RE2JS } from 're2js';
import { InputError, type Position } from '../../../documents/diagnostic.js';
import { re2 } from '../../../documents/re2.js';
import type { Violation } from '../../../engine/decision.js';
import type { Mismatch } from '../format.js';
import type { Assertion } from './schema.js';

function patternOf(source: string, position: Position): RE2JS {
  try {
    return re2().RE2JS.compile(source);
  } catch (error) {
    const message = `\`message\` is not a regular expression: ${(error as Error).message}`;
    throw new InputError([{ severity: 'error', message, position }]);
  }
}

export function checkAssertion(
  { violations: wanted = true, message }: Assertion,
  violations: readonly Violation[],
  position: Position,
): Mismatch[] {
  const pattern = message === undefined ? undefined : patternOf(message, position);
  const count = violations.filter((violation) => pattern?.matcher(violation.message).find() ?? true).length;
  const exactly = wanted === false || wanted === 'no' ? 0 : typeof wanted === 'number' ? wanted : undefined;
  if (exactly === undefined ? count > 0 : count === exactly) return [];
  const amount = exactly === undefined ? 'at least 1' : exactly === 0 ? 'none' : `exactly ${exactly}`;
  return [
    {
      about: 'violations',
      expected: message === undefined ? amount : `${amount} matching \`${message}\``,
      actual: violations.length > 0 ? violations.map((violation) => violation.message) : ['none'],
      position,
    },
  ];
}
