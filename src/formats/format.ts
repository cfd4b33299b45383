import type { Diagnostic } from '../documents/diagnostic.js';
import type { SourceDocument } from '../documents/document.js';
import type { RuleSet } from './rules.js';

export type Report = (diagnostic: Diagnostic) => void;

export interface LoweringContext {
  /** A server leaves a policy without a binding inert; the offline commands judge it as if bound. */
  mode: 'offline' | 'serve';
  /** The documents among the policies that no format claims, such as parameter objects. */
  objects: readonly SourceDocument[];
  report: Report;
}

/** One policy format's front end. It reports every mistake that it finds, and throws for none. */
export type Lower = (
  documents: readonly SourceDocument[],
  context: LoweringContext,
) => Partial<RuleSet> | Promise<Partial<RuleSet>>;
