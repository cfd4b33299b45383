// What a module says of a request.
import { Wire, type Event } from '../compiler/layout.js';
import type { GroupInfo, RuleInfo } from '../compiler/manifest.js';
import type { Path } from '../documents/json.js';
import type { Encoded } from './wire.js';

export interface Group extends GroupInfo {
  firstRule: number;
}

/** An event, with its number looked up. `Event` in compiler/layout.ts lists the details. */
export interface Report {
  event: Event;
  group: Group;
  /** For an event of the whole group, the number of its first rule. */
  ruleNumber: number;
  rule?: RuleInfo;
  details: Encoded[];
}

export type Source = Pick<Report, 'group' | 'rule'>;

export interface Outcome {
  uid: string;
  reports: Report[];
  summary?: string[];
}

/** Whether the group's mutations repeat until they change nothing, which Kubernetes' own do not. */
export const settles = ({ reinvocation = 'untilStable' }: Group): boolean => reinvocation === 'untilStable';

function pathOf(encoded: Encoded | undefined): Path | undefined {
  return Array.isArray(encoded) && encoded[0] === Wire.List ? (encoded.slice(1) as Path) : undefined;
}

/** The field that was read last, unless the rule's item lies elsewhere. Failing both, the subject. */
export function locate({ details: [, subjectPath, itemPath, , readPath] }: Report): Path {
  const item = pathOf(itemPath);
  const read = pathOf(readPath);
  if (read && (item ?? []).every((step, depth) => step === read[depth])) return read;
  return item ?? pathOf(subjectPath) ?? [];
}
