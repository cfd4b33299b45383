import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { didYouMean, nearest, type Diagnostic } from '../../documents/diagnostic.js';
import type { SourceDocument } from '../../documents/document.js';
import { stringAt } from '../../documents/json.js';
import { SCHEMAS } from '../../formats/tollgate/schemas.js';
import type { RunSuite } from './format.js';

export interface SuiteFormat {
  group: string;
  kind: string;
  /** Where its tool looks: a file of that name is a suite whatever its kind, even in that hidden folder. */
  home?: { file: string; folder: string };
  /** Imported only when there is a suite for it. */
  load(): Promise<RunSuite>;
}

const FORMATS: readonly SuiteFormat[] = [
  { group: 'tollgate.dev', kind: 'PolicyTest', load: async () => (await import('./policy-test/run.js')).runPolicyTest },
  { group: 'test.gatekeeper.sh', kind: 'Suite', load: async () => (await import('./gator/run.js')).runGatorSuite },
  {
    group: 'cli.kyverno.io',
    kind: 'Test',
    home: { file: 'kyverno-test.yaml', folder: '.kyverno-test' },
    load: async () => (await import('./kyverno/run.js')).runKyvernoTest,
  },
];

function typeOf({ value }: SourceDocument): { group: string; kind: string } {
  return { group: stringAt(value, ['apiVersion'])?.split('/')[0] ?? '', kind: stringAt(value, ['kind']) ?? '' };
}

export function suiteFormatOf(document: SourceDocument): SuiteFormat | undefined {
  const { group, kind } = typeOf(document);
  return (
    FORMATS.find((format) => format.group === group && format.kind === kind) ??
    FORMATS.find(({ home }) => home?.file === basename(document.file))
  );
}

/** The suites that some paths name by their file or their hidden folder. */
export function suitesAtHome(paths: readonly string[]): string[] {
  return paths.flatMap((path) =>
    FORMATS.flatMap(({ home }) => {
      const file = basename(path) === home?.folder ? join(path, home.file) : path;
      return basename(file) === home?.file && existsSync(file) ? [file] : [];
    }),
  );
}

/** A document that is one slip away from being a suite would otherwise never run, and nobody would know. */
export function misspeltSuite(document: SourceDocument): Diagnostic | undefined {
  const { group, kind } = typeOf(document);
  for (const format of FORMATS) {
    const isUnknown = group === 'tollgate.dev' && !Object.hasOwn(SCHEMAS, kind);
    const wrongKind = group === format.group && (isUnknown || nearest(kind, [format.kind]));
    const wrongGroup = kind === format.kind && (kind === 'PolicyTest' || nearest(group, [format.group]));
    if (!wrongKind && !wrongGroup) continue;
    return {
      severity: 'error',
      message: `\`${kind}\` of \`${group}\` is not a kind of suite`,
      position: document.locate([wrongKind ? 'kind' : 'apiVersion']),
      help: wrongKind
        ? didYouMean(kind, [format.kind, ...Object.keys(SCHEMAS)])
        : `did you mean the API group \`${format.group}\`?`,
    };
  }
  return undefined;
}
