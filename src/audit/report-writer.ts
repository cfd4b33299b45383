// Keeps a cluster's PolicyReports equal to the last audit.
import { ApiError, hasCode } from '../cluster/api-error.js';
import { pathOf, type ClusterClient } from '../cluster/client.js';
import type { ApiResource } from '../cluster/discovery.js';
import { everyObject } from '../cluster/every-object.js';
import { InputError } from '../documents/diagnostic.js';
import { stringAt, type JsonObject } from '../documents/json.js';
import type { AuditOutcome, AuditResult, Reporter } from './audit.js';
import type { Gap } from './cluster-policies.js';
import { typeName } from './holdings.js';
import { PolicyReports, REPORT_API_VERSION, REPORT_LABELS, TYPE_ANNOTATION } from './policy-reports.js';

const apiVersion = REPORT_API_VERSION;
const NAMESPACED: ApiResource = { apiVersion, kind: 'PolicyReport', resource: 'policyreports', namespaced: true };
const CLUSTER_WIDE = { apiVersion, kind: 'ClusterPolicyReport', resource: 'clusterpolicyreports', namespaced: false };
/** Each may be hundreds of kilobytes. */
const REPORTS_A_PAGE = 25;

export class ReportWriter implements Reporter {
  readonly #reports: PolicyReports;
  readonly #types: readonly ApiResource[];
  readonly #current = new Set<string>();
  /** The first failure for each type of report. */
  readonly #failures = new Map<string, Gap>();

  private constructor(
    private readonly client: ClusterClient,
    private readonly namespace: string | undefined,
  ) {
    this.#reports = new PolicyReports((report) => this.#write(report), namespace);
    this.#types = namespace ? [NAMESPACED] : [NAMESPACED, CLUSTER_WIDE];
  }

  /** With a `namespace`, no report outside it is touched. */
  static async open(client: ClusterClient, namespace?: string): Promise<ReportWriter> {
    const writer = new ReportWriter(client, namespace);
    for (const type of writer.#types) {
      if (await client.discovery.serves(type)) continue;
      throw new InputError(`the cluster does not serve ${type.kind} of ${apiVersion}: install its CRD first`);
    }
    return writer;
  }

  add(result: AuditResult): Promise<void> {
    return this.#reports.add(result);
  }

  async finish(outcome: AuditOutcome): Promise<void> {
    await this.#reports.finish(outcome);
    const unseen = new Set(outcome.gaps.map(({ about }) => about));
    for (const type of this.#types) await this.#attempt(type, 'remove old', () => this.#removeStale(type, unseen));
    outcome.gaps.push(...this.#failures.values());
  }

  async #write(report: JsonObject): Promise<void> {
    const type = report.kind === NAMESPACED.kind ? NAMESPACED : CLUSTER_WIDE;
    this.#current.add(keyOf(report));
    await this.#attempt(type, 'write', () => this.client.apply(type, report).catch(unlessNamespaceIsGoing));
  }

  /** What is known of a type that could not be listed this time is better than nothing, and stays. */
  async #removeStale(type: ApiResource, unseen: ReadonlySet<string>): Promise<void> {
    const labelSelector = Object.entries(REPORT_LABELS)
      .map((label) => label.join('='))
      .join();
    const options = { namespace: this.namespace, labelSelector, limit: REPORTS_A_PAGE };
    for await (const report of everyObject(this.client, type, options)) {
      const about = stringAt(report, ['metadata', 'annotations', TYPE_ANNOTATION]);
      if (about === undefined || unseen.has(about) || this.#current.has(keyOf(report))) continue;
      await this.client.transport.call('DELETE', pathOf(type, addressOf(report))).catch((error: unknown) => {
        if (!hasCode(error, 404)) throw error;
      });
    }
  }

  async #attempt(type: ApiResource, verb: string, action: () => Promise<unknown>): Promise<void> {
    try {
      await action();
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      const about = typeName(type);
      if (this.#failures.has(about)) return;
      this.#failures.set(about, { about, message: `cannot ${verb} ${about}: ${error.message}` });
    }
  }
}

function addressOf(report: JsonObject): { namespace?: string; name?: string } {
  return { namespace: stringAt(report, ['metadata', 'namespace']), name: stringAt(report, ['metadata', 'name']) };
}

function keyOf(report: JsonObject): string {
  const { namespace = '', name } = addressOf(report);
  return `${namespace}/${name}`;
}

/** Namespaces for previews and builds come and go during an audit, and take their reports with them. */
function unlessNamespaceIsGoing(error: unknown): void {
  if (!(error instanceof ApiError && /because it is being terminated|namespaces ".*" not found/.test(error.message))) {
    throw error;
  }
}
