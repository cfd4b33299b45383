// The kyverno-test.yaml files of `kyverno test`. Each resource that a result names is one case.
import { didYouMean } from '../../../documents/diagnostic.js';
import type { SourceDocument } from '../../../documents/document.js';
import type { JsonObject, Path } from '../../../documents/json.js';
import type { Phase } from '../../../formats/rules.js';
import { applyPatch } from '../../../kubernetes/patch.js';
import type { Judge } from '../../judge.js';
import type { CaseOutcome, Mismatch, RunSuite, SuiteTools } from '../format.js';
import { patchMismatches } from './patched.js';
import { asTheCliReads } from './policies.js';
import { decodedTest, type ExpectedResult, type Status } from './schema.js';
import { meets, reasonsToSkip, verdictOf } from './verdict.js';
import { keyOf, World, type Resource } from './world.js';

type Group = Judge['engine']['groups'][number];

/** What a result says of one name. */
interface Case {
  label: string;
  path: Path;
  resources: Resource[];
}

const labelOf = ({ namespace, name }: { namespace?: string; name?: string }): string =>
  namespace ? `${namespace}/${name}` : `${name}`;

/** Kyverno's CLI goes by names alone. Here a result's `kind` tells namesakes apart. */
function casesOf(result: ExpectedResult, path: Path, resources: readonly Resource[]): Case[] {
  const named = (label: string, kind: string | undefined, at: Path): Case => {
    const namesakes = resources.filter((resource) => resource.name === label || labelOf(resource) === label);
    const ofKind = namesakes.filter((resource) => resource.kind === kind);
    return { label, path: [...path, ...at], resources: ofKind.length > 0 ? ofKind : namesakes };
  };
  const cases = [
    ...(result.resources ?? []).map((label, index) => named(label, result.kind, ['resources', index])),
    ...(result.resourceSpecs ?? []).map((spec, index) => named(labelOf(spec), spec.kind, ['resourceSpecs', index])),
  ];
  if (cases.length > 0) return cases;
  return resources.map((resource) => ({ label: labelOf(resource), path, resources: [resource] }));
}

class Runner {
  private readonly patched = new Map<string, Resource[]>();

  constructor(
    private readonly suite: SourceDocument,
    private readonly tools: SuiteTools,
    private readonly world: World,
    private readonly judge: Judge,
    private readonly reasons: ReadonlyMap<string, Status>,
  ) {}

  async *run(result: ExpectedResult, path: Path): AsyncIterable<CaseOutcome> {
    const group = this.groupOf(result);
    for (const { label, path: own, resources } of casesOf(result, path, this.world.resources)) {
      const mismatches: Mismatch[] = [];
      if (!group) {
        const policies = this.judge.engine.groups.map(({ policy }) => policy);
        mismatches.push(unknown('policy', result.policy, policies));
      } else if (resources.length === 0) {
        const names = this.world.resources.flatMap((resource) => [resource.name, labelOf(resource)]);
        mismatches.push(unknown('resource', label, names));
      } else {
        for (const resource of resources) mismatches.push(...(await this.check(result, path, group, resource)));
      }
      yield { name: `${result.policy}/${label}`, position: this.suite.locate(own), mismatches };
    }
  }

  /** A result may leave out a policy's namespace, and a mutating and a validating policy may share a name. */
  private groupOf(result: ExpectedResult): Group | undefined {
    const bare = (name: string): string => name.slice(name.indexOf('/') + 1);
    const { groups } = this.judge.engine;
    const exact = groups.filter(({ policy }) => policy === result.policy);
    const named = exact.length > 0 ? exact : groups.filter(({ policy }) => bare(policy) === bare(result.policy));
    const mutates = result.isMutatingPolicy || result.isMutatingAdmissionPolicy || result.patchedResources;
    return named.find(({ phase }) => phase === (mutates ? 'mutate' : 'validate')) ?? named[0];
  }

  /** All the policies mutate the resource, and then validate the result. */
  private async check(result: ExpectedResult, path: Path, group: Group, resource: Resource): Promise<Mismatch[]> {
    const decide = async (phase: Phase, object: JsonObject) => {
      const request = this.world.requestFor(resource, result.operation);
      const changed = request.object && object !== resource.object ? { ...request, object } : request;
      return (await this.judge.decide(phase, changed, { facts: this.world.facts, trace: true })).decision;
    };
    const mutation = this.judge.mutates ? await decide('mutate', resource.object) : undefined;
    // One policy's error denies the request, and then the others' changes are not in the decision's object.
    const changes = mutation?.allowed === false ? mutation.changes.flatMap(({ patch }) => patch) : [];
    const object = mutation?.object ?? applyPatch(resource.object, changes);
    const decision = mutation && group.phase === 'mutate' ? mutation : await decide('validate', object);

    const verdict = verdictOf(decision, group, this.reasons);
    const status = verdict.status === 'excluded' ? 'no rule answered' : verdict.status;
    if (!meets(verdict, result.result)) {
      return [{ about: 'result', expected: result.result, actual: [[status, verdict.why].filter(Boolean).join(': ')] }];
    }
    if (verdict.status === 'excluded') {
      if (result.result === 'pass') this.warn(path, `${group.policy} passes ${resource.name} unjudged: ${verdict.why}`);
      return [];
    }
    return result.patchedResources ? this.checkPatch(result, [...path, 'patchedResources'], resource, object) : [];
  }

  private checkPatch(result: ExpectedResult, path: Path, resource: Resource, object: JsonObject): Mismatch[] {
    const file = this.tools.fileAt(path);
    const candidates = this.patched.get(file) ?? this.tools.read(file).map((one) => this.world.resourceOf(one));
    this.patched.set(file, candidates);
    const expected = candidates.find((candidate) => keyOf(candidate) === keyOf(resource));
    if (expected) return patchMismatches(object, expected.object);
    const absence = `${result.patchedResources} has no ${resource.kind} ${labelOf(resource)}`;
    if (result.failOnMissingResources)
      return [{ about: 'patchedResources', expected: 'the resource', actual: [absence] }];
    this.warn(path, `${absence}, so its changes are not compared`);
    return [];
  }

  private warn(path: Path, message: string): void {
    this.tools.warn([{ severity: 'warning', message, position: this.suite.locate(path) }]);
  }
}

function unknown(about: string, name: string, known: readonly string[]): Mismatch {
  const actual = ['the test has none of that name', didYouMean(name, known)].filter(Boolean).join('; ');
  return { about, expected: name, actual: [actual] };
}

export const runKyvernoTest: RunSuite = async function* (suite, tools) {
  const test = decodedTest(suite);
  const world = new World(suite, test, tools);
  const policies = ['policies', 'exceptions', 'paramResources'].flatMap((field) => world.documents(field));
  const runner = new Runner(
    suite,
    tools,
    world,
    await tools.load(policies.map((policy) => asTheCliReads(policy, tools))),
    reasonsToSkip(policies),
  );
  for (const [index, result] of test.results.entries()) yield* runner.run(result, ['results', index]);
};
