import { stringifyJson } from '../../documents/json.js';
import type { Action, Phase, Rule, RuleGroup } from '../rules.js';
import { matchingOf, type Audience, type Matches } from './audience.js';
import type { Body } from './body.js';
import { frozenPaths } from './pods.js';

export interface PlannedRule {
  phase: Phase;
  action: Action;
  onIdleUpdate: boolean;
  matches: Matches;
  audiences: readonly Audience[];
  reads: ReadonlySet<string>;
  finish(perPod: boolean): Rule;
}

interface Draft {
  /** Rules may share the group when this is the same for them. */
  key: string;
  group: RuleGroup;
  perPod: boolean;
  reads: Set<string>;
}

/** Puts a policy's rules into groups. Those that match alike share one, and with it the match and the variables. */
export class Grouping {
  private readonly drafts: Draft[] = [];
  /** The groups of each phase's last rule. Only those can be joined, so that mutations keep their order. */
  private readonly last: Record<Phase, Draft[]> = { validate: [], mutate: [] };

  constructor(private readonly common: Pick<RuleGroup, 'policy' | 'position' | 'failurePolicy' | 'conditions'>) {}

  add(rule: PlannedRule): void {
    const { phase, action, onIdleUpdate, matches } = rule;
    const filters = matches.own.map((match) => ({ ...match, kinds: undefined }));
    this.last[phase] = rule.audiences.map((audience) => {
      const key = stringifyJson([audience, filters, action, onIdleUpdate]);
      const draft = this.last[phase].find((open) => open.key === key) ?? this.start(key, rule, audience);
      draft.group.rules.push(rule.finish(audience.perPod));
      for (const name of rule.reads) draft.reads.add(name);
      return draft;
    });
  }

  finish(body: Body): RuleGroup[] {
    return this.drafts.map(({ group, perPod, reads }) => ({
      ...group,
      definitions: body.definitions(reads, perPod),
    }));
  }

  private start(key: string, { phase, action, onIdleUpdate, matches }: PlannedRule, audience: Audience): Draft {
    const matching = matchingOf(matches, audience);
    const group: RuleGroup = {
      ...this.common,
      ...matching,
      phase,
      actions: [action],
      conditions: [...matching.conditions, ...this.common.conditions],
      frozen: phase === 'mutate' ? frozenPaths(onIdleUpdate) : undefined,
      definitions: [],
      rules: [],
    };
    const draft = { key, group, perPod: audience.perPod, reads: new Set<string>() };
    this.drafts.push(draft);
    return draft;
  }
}
