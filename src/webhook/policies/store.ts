// The policies in force. A reload builds a new engine beside the old one, and one assignment puts it in place.
import type { PolicyObjects } from '../../cluster/policy-objects.js';
import type { Diagnostic } from '../../documents/diagnostic.js';
import type { JsonObject } from '../../documents/json.js';
import type { Engine } from '../../engine/engine.js';
import { errorsOf, type Selection } from './changes.js';
import { fingerprintOf, loadFiles, reloadFiles, type FileSelection } from './files.js';
import { selectObjects, sourceNameOf, statusOf, versionOfObject, warningsAbout } from './objects.js';
import { policyNames, type Build, type Built, type Version } from './version.js';

export interface Reload {
  policies: Set<string>;
  /** The errors of each file and object whose newest version is not in force. */
  rejected: Map<string, Diagnostic[]>;
  warnings: Diagnostic[];
}

/** Between two looks at the files. A large folder is looked at less often, so that it takes a fiftieth of the time. */
const POLL_GAP_MS = { least: 200, most: 2000 };

export class PolicyStore {
  /** Undefined until the cluster's policies are known: deciding without them could admit what they deny. */
  engine: Engine | undefined;

  readonly #paths: readonly string[];
  readonly #build: Build;
  #files: FileSelection;
  /** Why every file keeps the version that it had. */
  #filesHeld: Diagnostic[] | undefined;
  #fingerprints: { loaded: string; seen: string };
  #nextPollAt = 0;
  #objects: Selection<Version, Built> | undefined;
  /** The objects as they were at the last reload. */
  #listed: readonly JsonObject[] = [];

  private constructor(paths: readonly string[], build: Build, files: FileSelection, fingerprint: string) {
    this.#paths = paths;
    this.#build = build;
    this.#files = files;
    this.#fingerprints = { loaded: fingerprint, seen: fingerprint };
  }

  /** Throws an InputError for any mistake in the files. */
  static async open(paths: readonly string[], build: Build): Promise<PolicyStore> {
    const fingerprint = fingerprintOf(paths);
    return new PolicyStore(paths, build, await loadFiles(paths, build), fingerprint);
  }

  /** Reloads if the files or the objects have changed. Calls must not overlap. */
  async refresh(objects: readonly JsonObject[]): Promise<Reload | undefined> {
    const filesChanged = await this.#refreshFiles();
    const isSame = objects.length === this.#listed.length && objects.every((one, i) => sameSpec(one, this.#listed[i]));
    if (!this.engine || filesChanged || !isSame) this.#objects = await this.#select(objects);
    this.#listed = objects;
    if (!this.#objects || (this.engine && !filesChanged && isSame)) return undefined;

    const { built, rejected } = this.#objects;
    this.engine = built.engine;
    const held = this.#filesHeld && ([this.#paths.join(', '), this.#filesHeld] as const);
    return {
      policies: policyNames(built),
      rejected: new Map([...(held ? [held] : this.#files.rejected), ...rejected]),
      warnings: [...this.#files.warnings, ...built.warnings],
    };
  }

  /** Brings the status of each object up to date with the last reload. */
  async report(cluster: Pick<PolicyObjects, 'report'>): Promise<void> {
    const [listed, selection] = [this.#listed, this.#objects];
    if (selection) for (const object of listed) await cluster.report(object, statusOf(sourceNameOf(object), selection));
  }

  /** What would come of adding an object to `others`, or of replacing its namesake. Nothing changes. */
  async tryObject(object: JsonObject, others = this.#listed): Promise<{ errors: Diagnostic[]; warnings: string[] }> {
    const name = sourceNameOf(object);
    const { rejected, built } = await this.#select([...others.filter((one) => sourceNameOf(one) !== name), object]);
    return { errors: rejected.get(name) ?? [], warnings: warningsAbout(name, built) };
  }

  async #refreshFiles(): Promise<boolean> {
    const start = performance.now();
    if (start < this.#nextPollAt) return false;
    const { loaded, seen } = this.#fingerprints;
    const now = fingerprintOf(this.#paths);
    const cost = performance.now() - start;
    this.#nextPollAt = start + Math.min(Math.max(50 * cost, POLL_GAP_MS.least), POLL_GAP_MS.most);
    this.#fingerprints.seen = now;
    // Files that are still changing may be half written.
    if (now === loaded || now !== seen) return false;
    this.#fingerprints.loaded = now;
    try {
      this.#files = await reloadFiles(this.#paths, this.#files, this.#build);
      this.#filesHeld = undefined;
    } catch (error) {
      this.#filesHeld = errorsOf(error);
    }
    return true;
  }

  #select(objects: readonly JsonObject[]): Promise<Selection<Version, Built>> {
    const files = this.#files;
    return selectObjects(objects, this.#objects?.inForce ?? new Map(), async (versions) =>
      versions.length === 0 ? files.built : this.#build([...files.inForce.values(), ...versions]),
    );
  }
}

function sameSpec(left: JsonObject, right: JsonObject | undefined): boolean {
  return left === right || (!!right && versionOfObject(left).content === versionOfObject(right).content);
}
