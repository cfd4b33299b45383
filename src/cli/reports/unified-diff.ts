import { unifiedDiff } from '../../documents/diff.js';
import { jsonEquals, type JsonObject } from '../../documents/json.js';
import { printDocuments, toYaml, type PrintedFile } from '../../documents/print.js';
import { applyPatch } from '../../kubernetes/patch.js';
import type { Verdict } from '../../testing/manifests.js';
import { isSecret, isSecretContent, mapLeaves } from '../../engine/secrets.js';
import type { Colours } from '../terminal.js';
import { placeOf } from './wording.js';

export function changesAsDiff(verdicts: Verdict[], { red, green, cyan }: Colours): string {
  const byFile = new Map<string, Verdict[]>();
  for (const verdict of verdicts) {
    if (!byFile.has(verdict.document.file)) byFile.set(verdict.document.file, []);
    byFile.get(verdict.document.file)?.push(verdict);
  }
  const text = [...byFile.values()].flatMap(versionsOf).map(unifiedDiff).join('');
  return text.replace(/^[-+@].*/gm, (line) => (line.startsWith('-') ? red : line.startsWith('+') ? green : cyan)(line));
}

/** Any line of a file that holds a Secret might be its content, so there each object is printed afresh without it. */
function versionsOf(verdicts: Verdict[]): PrintedFile[] {
  if (!verdicts.some(involvesSecret)) {
    return printDocuments(verdicts.map(({ document, changed }) => ({ document, value: changed })));
  }
  return verdicts.map(({ document, patch }) => {
    const { value } = document;
    const before = mapLeaves(value, (leaf, path) => (isSecret(value) && isSecretContent(path) ? '<content>' : leaf));
    const after = applyPatch(before as JsonObject, patch);
    return { file: placeOf(document.locate([])), before: toYaml(before), after: toYaml(after) };
  });
}

/** A patch falls short of the change when a policy copied a Secret's content into the object. */
function involvesSecret({ document, patch, changed }: Verdict): boolean {
  return isSecret(document.value) || !jsonEquals(applyPatch(document.value, patch), changed);
}
