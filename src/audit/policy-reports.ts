// Results as the PolicyReport objects of Kubernetes' policy working group: one for each type in each namespace.
import { formatPath, stringifyJson, type JsonObject } from '../documents/json.js';
import type { Violation } from '../engine/decision.js';
import type { AuditOutcome, AuditResult, Reporter } from './audit.js';
import { typeName } from './holdings.js';

export const REPORT_API_VERSION = 'wgpolicyk8s.io/v1alpha2';
export const REPORT_LABELS = { 'app.kubernetes.io/managed-by': 'tollgate' };
/** The type that a report is about. A label could not hold every such name. */
export const TYPE_ANNOTATION = 'tollgate.dev/resource';

/** etcd stores 1.5 MB. A report that reaches this size is continued in another. */
const MOST_BYTES = 400_000;
const LONGEST_MESSAGE = 2000;

type Verdict = 'pass' | 'fail' | 'warn' | 'error' | 'skip';

interface Draft {
  type: string;
  namespace: string;
  results: JsonObject[];
  bytes: number;
  summary: Record<Verdict, number>;
  skipped: Map<string, { policy: string; rule: string; objects: number }>;
}

/** Only the report in hand is held. Passes are counted, not listed, and each skipped rule is listed once. */
export class PolicyReports implements Reporter {
  #draft: Draft | undefined;
  readonly #parts = new Map<string, number>();
  readonly #timestamp = { seconds: Math.floor(Date.now() / 1000), nanos: 0 };

  /** The report on what could not be audited goes in `home`, or else is cluster-scoped. */
  constructor(
    private readonly emit: (report: JsonObject) => Promise<void>,
    private readonly home = '',
  ) {}

  async add({ type, namespace, name, uid, matched, violations, skipped }: AuditResult): Promise<void> {
    if (matched.length + violations.length + skipped.length === 0) return;
    const subject = { apiVersion: type.apiVersion, kind: type.kind, name, ...(namespace && { namespace }) };
    const resources = [{ ...subject, ...(uid && { uid }) }];
    for (const violation of violations) {
      const { policy, rule, message, action, path } = violation;
      const fields = { policy, rule, resources, properties: { action, path: formatPath(path) } };
      this.#list(await this.#draftFor(typeName(type), namespace), verdictOf(violation), message, fields);
    }
    const { summary, skipped: rules } = await this.#draftFor(typeName(type), namespace);
    const unproven = new Set([...violations, ...skipped].map(({ policy }) => policy));
    summary.pass += matched.filter((policy) => !unproven.has(policy)).length;
    for (const { policy, rule } of skipped) {
      const key = JSON.stringify([policy, rule]);
      rules.set(key, { policy, rule, objects: (rules.get(key)?.objects ?? 0) + 1 });
    }
  }

  async finish({ gaps }: AuditOutcome): Promise<void> {
    for (const { about, message } of gaps) {
      this.#list(await this.#draftFor('audit', this.home), 'error', message, { policy: 'tollgate.dev', rule: about });
    }
    await this.#flush();
  }

  async #draftFor(type: string, namespace: string): Promise<Draft> {
    const draft = this.#draft;
    if (draft?.type === type && draft.namespace === namespace && draft.bytes < MOST_BYTES) return draft;
    await this.#flush();
    const summary = { pass: 0, fail: 0, warn: 0, error: 0, skip: 0 };
    return (this.#draft = { type, namespace, results: [], bytes: 0, summary, skipped: new Map() });
  }

  #list(draft: Draft, result: Verdict, text: string, fields: JsonObject): void {
    const message = text.length > LONGEST_MESSAGE ? `${text.slice(0, LONGEST_MESSAGE)}…` : text;
    // A string that was cut may end in half a character, which a round through UTF-8 replaces.
    const entry = { ...fields, result, message: Buffer.from(message).toString(), source: 'tollgate' };
    draft.results.push({ ...entry, timestamp: this.#timestamp });
    draft.bytes += Buffer.byteLength(stringifyJson(entry));
    draft.summary[result]++;
  }

  async #flush(): Promise<void> {
    const draft = this.#draft;
    this.#draft = undefined;
    if (!draft) return;
    const { type, namespace, results, summary } = draft;
    for (const { policy, rule, objects } of draft.skipped.values()) {
      const fields = { policy, rule, properties: { objects: String(objects) } };
      this.#list(draft, 'skip', 'the rule needs to know who wrote the object', fields);
    }
    const stem = `tollgate-${type.slice(0, 230).replace(/[-.]+$/, '')}`;
    const part = (this.#parts.get(`${namespace}/${stem}`) ?? 0) + 1;
    this.#parts.set(`${namespace}/${stem}`, part);
    await this.emit({
      apiVersion: REPORT_API_VERSION,
      kind: namespace ? 'PolicyReport' : 'ClusterPolicyReport',
      metadata: {
        name: part > 1 ? `${stem}-${part}` : stem,
        ...(namespace && { namespace }),
        labels: REPORT_LABELS,
        annotations: { [TYPE_ANNOTATION]: type },
      },
      summary,
      results,
    });
  }
}

function verdictOf({ cause, action }: Violation): Verdict {
  if (cause === 'error') return 'error';
  return action === 'Deny' ? 'fail' : 'warn';
}
