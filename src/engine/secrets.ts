// Keeps the content of Secrets out of reports, even where a policy's message quotes it.
import { isObject, setKey, stringifyJson, valueAt, type Json, type JsonObject, type Path } from '../documents/json.js';
import type { AdmissionRequest } from '../kubernetes/admission.js';
import type { FactSource } from './facts.js';

export const HIDDEN = '<hidden>';

/** Where a Secret keeps its content. kubectl copies all of it into the annotation. */
const CONTENT: readonly Path[] = [
  ['data'],
  ['stringData'],
  ['metadata', 'annotations', 'kubectl.kubernetes.io/last-applied-configuration'],
];

/** Shorter values, such as `1` or `on`, occur in any message by chance. */
const SHORTEST_RECOGNISED = 4;

export function isSecret(value: Json | undefined): value is JsonObject {
  return isObject(value) && value.kind === 'Secret' && value.apiVersion === 'v1';
}

export function mapLeaves(value: Json, change: (leaf: Json, path: Path) => Json, path: Path = []): Json {
  if (Array.isArray(value)) return value.map((item, index) => mapLeaves(item, change, [...path, index]));
  if (!isObject(value)) return change(value, path);
  const copy: JsonObject = {};
  for (const [key, item] of Object.entries(value)) setKey(copy, key, mapLeaves(item, change, [...path, key]));
  return copy;
}

export function isSecretContent(path: Path): boolean {
  return CONTENT.some((prefix) => prefix.every((step, index) => path[index] === step));
}

/** The part of a Secret that lies at `path`, with its keys but none of its content. */
export function withoutContent(value: Json, path: Path = []): Json {
  return mapLeaves(value, (leaf, at) => (isSecretContent(at) ? HIDDEN : leaf), path);
}

/** The same facts, which add each Secret that they give to `secrets`. */
export function notingSecrets(facts: FactSource, secrets: JsonObject[]): FactSource {
  const note = (answer: Json): Json => {
    for (const item of Array.isArray(answer) ? answer : [answer]) if (isSecret(item)) secrets.push(item);
    return answer;
  };
  return {
    answer(question, deadline) {
      const answer = facts.answer(question, deadline);
      return answer instanceof Promise ? answer.then(note) : note(answer);
    },
  };
}

/** Takes out of a text the content of the Secrets that these steps saw. */
export function concealer(
  steps: readonly { request: AdmissionRequest; secrets: JsonObject[] }[],
): (text: string) => string {
  const secrets = new Set(steps.flatMap(({ secrets }) => secrets));
  if (secrets.size === 0) return (text) => text;
  // A user name such as `postgres` is no secret where the object under test says it openly.
  const judged = steps[0]?.request.object ?? null;
  const open = stringifyJson(isSecret(judged) ? withoutContent(judged) : judged);
  const spellings = [...new Set([...secrets].flatMap(spellingsOf))]
    .filter((spelling) => spelling.length >= SHORTEST_RECOGNISED && !open.includes(spelling))
    .sort((left, right) => right.length - left.length);
  return (text) => spellings.reduce((rest, spelling) => rest.replaceAll(spelling, HIDDEN), text);
}

function spellingsOf(secret: JsonObject): string[] {
  return CONTENT.flatMap((path) => {
    const content = valueAt(secret, path) ?? {};
    return (isObject(content) ? Object.values(content) : [content]).flatMap((value) => {
      const written = typeof value === 'string' ? value : stringifyJson(value);
      const plain = path[0] === 'data' ? Buffer.from(written, 'base64').toString() : written;
      return [written, plain, plain.trim(), JSON.stringify(plain).slice(1, -1), Buffer.from(plain).toString('base64')];
    });
  });
}
