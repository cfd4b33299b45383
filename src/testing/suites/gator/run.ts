// The Suite files of Gatekeeper's `gator verify`.
import { InputError, throwIfErrors } from '../../../documents/diagnostic.js';
import type { SourceDocument } from '../../../documents/document.js';
import type { JsonObject, Path } from '../../../documents/json.js';
import { checkSchema } from '../../../documents/schema.js';
import { MalformedReviewError, type Violation } from '../../../engine/decision.js';
import { readConstraint } from '../../../formats/gatekeeper/constraint.js';
import { readTemplate } from '../../../formats/gatekeeper/template.js';
import { describeFinding } from '../../findings.js';
import type { Judge } from '../../judge.js';
import type { CaseOutcome, Mismatch, RunSuite, SuiteTools } from '../format.js';
import { checkAssertion } from './assertions.js';
import { SUITE, type GatorCase, type GatorSuite, type GatorTest } from './schema.js';
import { factsOf, isEnforcedByGator, policiesOf, requestOf } from './world.js';

class SuiteRunner {
  constructor(
    private readonly suite: SourceDocument,
    private readonly tools: SuiteTools,
  ) {}

  async *runTest(test: GatorTest, path: Path, skipAll: boolean): AsyncIterable<CaseOutcome> {
    const cases = test.cases ?? [];
    const outcome = (index?: number): CaseOutcome => ({
      name: [test.name ?? `tests[${path.at(-1)}]`, ...(index === undefined ? [] : [cases[index]?.name ?? index])].join(
        '/',
      ),
      position: this.suite.locate(index === undefined ? path : [...path, 'cases', index]),
      mismatches: [],
    });
    if (skipAll || test.skip) {
      for (const index of cases.length > 0 ? cases.keys() : [undefined]) yield { ...outcome(index), skipped: true };
      return;
    }
    if (test.expansion) this.refuse("Gatekeeper's ExpansionTemplates are not supported", [...path, 'expansion']);
    const template = this.only([...path, 'template'], 'templates.gatekeeper.sh');
    const constraint = this.only([...path, 'constraint'], 'constraints.gatekeeper.sh');
    if (test.invalid) return yield { ...outcome(), mismatches: expectInvalid(template, constraint) };

    const inventories = cases.map((own, index) => (own.skip ? [] : this.inventoryOf(own, [...path, 'cases', index])));
    const judge = await this.tools.load(policiesOf(template, constraint, inventories.flat()));
    // All that such a test says is that the two load.
    if (cases.length === 0) yield outcome();
    for (const [index, own] of cases.entries()) {
      const place = [...path, 'cases', index];
      if (own.skip) yield { ...outcome(index), skipped: true };
      else {
        const found = await this.violationsOf(judge, place, inventories[index] ?? []);
        yield { ...outcome(index), mismatches: this.check(own, place, isEnforcedByGator(constraint) ? found : []) };
      }
    }
  }

  private async violationsOf(judge: Judge, path: Path, inventory: JsonObject[]): Promise<Violation[]> {
    const object = this.only([...path, 'object']);
    try {
      const { violations } = (await judge.decide('validate', requestOf(object), { facts: factsOf(inventory) }))
        .decision;
      return violations;
    } catch (error) {
      if (!(error instanceof MalformedReviewError)) throw error;
      throw new InputError([{ severity: 'error', message: error.message, position: object.locate([]) }]);
    }
  }

  /** gator counts an error as a violation, so that a broken rule can pass a case. Here it fails the case. */
  private check({ assertions }: GatorCase, path: Path, violations: Violation[]): Mismatch[] {
    const errors = violations.filter(({ cause }) => cause === 'error');
    if (errors.length > 0) return [{ about: 'evaluation', expected: 'no error', actual: errors.map(describeFinding) }];
    return assertions.flatMap((assertion, index) =>
      checkAssertion(assertion, violations, this.suite.locate([...path, 'assertions', index])),
    );
  }

  private inventoryOf({ inventory }: GatorCase, path: Path): JsonObject[] {
    const documents = (inventory ?? []).flatMap((_, index) =>
      this.tools.read(this.tools.fileAt([...path, 'inventory', index])),
    );
    return documents.map(({ value }) => value);
  }

  /** The one object in the file that the suite names at `path`. */
  private only(path: Path, group?: string): SourceDocument {
    const file = this.tools.fileAt(path);
    const [document, ...others] = this.tools.read(file);
    if (!document || others.length > 0) this.refuse(`${file} must hold exactly one object`, path);
    if (group && !String(document.value.apiVersion).startsWith(`${group}/`))
      this.refuse(`${file} holds no ${path.at(-1)}`, path);
    return document;
  }

  private refuse(message: string, path: Path): never {
    throw new InputError([{ severity: 'error', message, position: this.suite.locate(path) }]);
  }
}

/** It is the constraint that has to be refused: a broken template is an error like any other. */
function expectInvalid(templateDocument: SourceDocument, constraint: SourceDocument): Mismatch[] {
  const template = readTemplate(templateDocument);
  const expected = 'a constraint that does not fit its template';
  if (constraint.value.kind !== template.kind)
    return [{ about: 'invalid', expected, actual: ['it is of another kind'] }];
  try {
    readConstraint(constraint, template, () => {});
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
  return [{ about: 'invalid', expected, actual: ['it fits'] }];
}

export const runGatorSuite: RunSuite = async function* (suite, tools) {
  throwIfErrors(checkSchema(suite, [], SUITE));
  const { tests, skip = false } = suite.value as unknown as GatorSuite;
  const runner = new SuiteRunner(suite, tools);
  for (const [index, test] of tests.entries()) yield* runner.runTest(test, ['tests', index], skip);
};
