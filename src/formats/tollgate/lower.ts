// The front end for `tollgate.dev`: Policies and Workloads. Exceptions follow once every format is lowered.
import type { Diagnostic } from '../../documents/diagnostic.js';
import type { SourceDocument } from '../../documents/document.js';
import { setKey, stringAt, type JsonObject } from '../../documents/json.js';
import type { Lower } from '../format.js';
import type { RuleGroup } from '../rules.js';
import type { Body } from './body.js';
import { specsOf } from './field.js';
import { frozenDefinitions, podDefinitions } from './pods.js';
import { lowerPolicy } from './policy.js';
import { requestDefinitions } from './request.js';
import { labelDefinitions } from './required-label.js';
import type { PolicySpec, WorkloadSpec } from './specs.js';
import { workloadsInForce } from './workloads.js';

export const lowerTollgate: Lower = (documents: readonly SourceDocument[], context) => {
  // A rule for several sorts of subject is finished once for each, and would report a mistake as often.
  const seen = new Set<string>();
  const report = (diagnostic: Diagnostic): void => {
    const key = JSON.stringify(diagnostic);
    if (!seen.has(key)) context.report(diagnostic);
    seen.add(key);
  };
  const workloads = workloadsInForce(specsOf<WorkloadSpec>('Workload', documents, report));
  const groups: RuleGroup[] = [];
  const builtins: JsonObject = {};
  const bodies = new Map<string, Body>();
  for (const spec of specsOf<PolicySpec>('Policy', documents, report)) {
    const name = stringAt(spec.document.value, ['metadata', 'name']) ?? '';
    const lowered = lowerPolicy(name, spec, { workloads, bodies });
    groups.push(...lowered.groups);
    if (lowered.configuration) setKey(builtins, name, lowered.configuration);
  }
  const definitions = [
    ...requestDefinitions(),
    ...podDefinitions(workloads),
    ...frozenDefinitions(),
    ...labelDefinitions(),
  ];
  return { groups, definitions, notes: { workloads, builtins } };
};
