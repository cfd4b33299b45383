// Plain Rego by package: which rules give verdicts, and what they depend on.
import type { Diagnostic, Position } from '../../documents/diagnostic.js';
import type { Report } from '../format.js';
import { readingsOf, type Outline, type Step } from './outline.js';

/** conftest's names for the rules that it runs. */
const VERDICT = /^(deny|violation|warn)(?:_([a-zA-Z0-9]+(?:_[a-zA-Z0-9]+)*))?$/;

export const VERDICT_RULE = '`deny`, `violation` or `warn` rule';

export const isRunByName = (rule: string): boolean => VERDICT.test(rule) || rule === 'exception';

export interface VerdictRule {
  name: string;
  position: Position;
  warns: boolean;
  conditional: boolean;
  /** By which an `exception` rule names it: `root` for `deny_root`. */
  suffix: string;
}

export interface RegoPackage {
  path: string[];
  position: Position;
  rules: VerdictRule[];
  hasExceptions: boolean;
  /** Its own files, and those of every package that it reads. */
  outlines: Outline[];
}

/** Whether a reference into `data` can lead into a package. */
export function reaches(reference: readonly Step[], path: readonly string[]): boolean {
  return path.every((key, index) => typeof reference[index] !== 'string' || reference[index] === key);
}

function withDependencies(own: Outline[], all: readonly Outline[]): Outline[] {
  const found = new Set(own);
  for (const outline of found) {
    for (const { rest } of readingsOf([outline], 'data')) {
      for (const other of all) if (reaches(rest, other.package)) found.add(other);
    }
  }
  return [...found];
}

function verdictRulesOf(own: Outline[], report: Report): VerdictRule[] {
  const heads = own.flatMap(({ rules, source }) => rules.map((head) => ({ ...head, source })));
  return [...new Set(heads.map(({ name }) => name))].flatMap((name) => {
    const [, verb, suffix = ''] = VERDICT.exec(name) ?? [];
    const definitions = heads.filter((head) => head.name === name);
    const [first] = definitions;
    if (!verb || !first || first.form === 'function') return [];
    const position = first.source.locate(first.offset);
    const conditional = definitions.every(({ form }) => form === 'conditional');
    if (definitions.some(({ form }) => form !== 'boolean'))
      return [{ name, position, warns: verb === 'warn', conditional, suffix }];
    // With a suffix it may well be a helper that only happens to have such a name.
    const message = `\`${name}\` gives no messages, so it is not run`;
    report({
      severity: suffix ? 'warning' : 'error',
      message,
      position,
      help: `write \`${name} contains msg if { … }\``,
    });
    return [];
  });
}

/** The packages that have a rule to run. */
export function packagesOf(outlines: readonly Outline[], report: Report): RegoPackage[] {
  const byName = new Map<string, Outline[]>();
  for (const outline of outlines) {
    const name = JSON.stringify(outline.package);
    byName.set(name, [...(byName.get(name) ?? []), outline]);
  }
  return [...byName.values()].flatMap((own): RegoPackage | [] => {
    const rules = verdictRulesOf(own, report);
    const [{ package: path, source }] = own as [Outline];
    const defines = (name: string): boolean => own.some((outline) => outline.rules.some((rule) => rule.name === name));
    if (defines('patch') && path.includes('admission')) {
      const message = `the \`patch\` rule of package ${path.join('.')} is not applied: Rego cannot mutate`;
      report({ severity: 'warning', message, position: source.locate(0) });
    }
    if (!rules[0]) return [];
    const { position } = rules[0];
    return { path, position, rules, hasExceptions: defines('exception'), outlines: withDependencies(own, outlines) };
  });
}

/** A package that is neither run nor read may have a misspelt rule. */
export function unusedPackages(outlines: readonly Outline[], packages: readonly RegoPackage[]): Diagnostic[] {
  const used = new Set(packages.flatMap((own) => own.outlines));
  // `system.main` builds an OPA webhook's response, which is the engine's job.
  const unused = outlines.filter((outline) => !used.has(outline) && outline.package[0] !== 'system');
  return [...new Map(unused.map((outline) => [outline.package.join('.'), outline]))].map(([name, { source }]) => ({
    severity: 'warning',
    message: `package ${name} is not run: it has no ${VERDICT_RULE}, and none reads it`,
    position: source.locate(0),
  }));
}
