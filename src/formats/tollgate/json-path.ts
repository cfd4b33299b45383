// The part of JSONPath that compiles to a walk: fields, indexes and `[*]`.
import type { Steps } from '../../kubernetes/workloads.js';
import type { Field } from './field.js';

export interface PathProblem {
  offset: number;
  message: string;
  help: string;
}

const STEP = /\.\*|\[\*\]|\.([^\s.[\]()'"*?@$,]+)|\[(\d{1,9})\]|\['((?:[^'\\]|\\.)*)'\]|\["((?:[^"\\]|\\.)*)"\]/y;

export function parseJsonPath(text: string): Steps | PathProblem {
  if (!text.startsWith('$')) {
    return { offset: 0, message: 'a JSONPath starts with `$`', help: 'write it like `$.spec.volumes[*]`' };
  }
  const steps: (string | number | null)[] = [];
  const end = text.trimEnd().length;
  for (let offset = 1; offset < end; offset = STEP.lastIndex) {
    STEP.lastIndex = offset;
    const found = STEP.exec(text);
    if (!found) {
      const help = "write `.field`, `['a.b/c']`, `[0]` or `[*]`; choose among items with `when`";
      return { offset, message: 'a JSONPath in a policy has only fields, indexes and `[*]`', help };
    }
    const [, field, index, single, double] = found;
    steps.push(index ? Number(index) : (field ?? (single ?? double)?.replace(/\\(.)/g, '$1') ?? null));
  }
  return steps;
}

export function isProblem(parsed: Steps | PathProblem): parsed is PathProblem {
  return 'message' in parsed;
}

/** Reports a path that cannot be read. */
export function readJsonPath(field: Field<string>): Steps | undefined {
  const parsed = parseJsonPath(field.value);
  if (!isProblem(parsed)) return parsed;
  field.error(parsed.message, parsed.help, { offset: parsed.offset });
  return undefined;
}
