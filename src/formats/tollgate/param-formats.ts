// `x-format`: what Kubernetes asks of a parameter beyond its type. A value that broke these would load, and then have
// the API server refuse every object that the policy put it in.
import { isObject, type Json, type JsonObject } from '../../documents/json.js';
import { dns1035Label, dns1123Subdomain, labelValue, qualifiedName } from '../../kubernetes/names.js';
import { Requirements } from '../../kubernetes/requirements.js';
import { isProblem, parseJsonPath } from './json-path.js';

type Complaints = (value: Json) => string[];

function ofText(noun: string, rule: (text: string) => string[]): Complaints {
  return (value) => {
    const [first] = typeof value === 'object' ? [] : rule(String(value));
    return first === undefined ? [] : [`\`${String(value)}\` is not ${noun}: ${first}`];
  };
}

function jsonPath(text: string): string[] {
  const parsed = parseJsonPath(text);
  return isProblem(parsed) ? [parsed.message] : [];
}

function nodeRequirement({ operator, values }: JsonObject): string[] {
  const given = Array.isArray(values) ? values.map(String) : [];
  if (operator === 'In' || operator === 'NotIn') return given.length > 0 ? [] : [`\`${operator}\` needs \`values\``];
  if (operator === 'Gt' || operator === 'Lt') {
    return given.length === 1 && /^\d{1,18}$/.test(given[0] ?? '') ? [] : [`\`${operator}\` needs one whole number`];
  }
  return given.length > 0 ? [`\`${String(operator)}\` takes no \`values\``] : [];
}

function nodeRequirements({ labels, requirements }: JsonObject): string[] {
  const entries = Array.isArray(requirements) ? requirements : [];
  // A malformed entry is reported where it stands, and would only seem to contradict the others.
  if (entries.some((entry) => isObject(entry) && nodeRequirement(entry).length > 0)) return [];
  try {
    return Requirements.fromProvisioner({ labels, requirements } as object).conflicts();
  } catch (error) {
    return [(error as Error).message];
  }
}

export const PARAM_FORMATS = new Map<string, Complaints>([
  ['labelKey', ofText("a label's key", qualifiedName)],
  ['labelValue', ofText("a label's value", labelValue)],
  ['annotationKey', ofText("an annotation's key", (key) => qualifiedName(key.toLowerCase()))],
  ['apiGroup', ofText('an API group', dns1123Subdomain)],
  ['apiVersion', ofText('a version such as v1', dns1035Label)],
  ['jsonPath', ofText('a path', jsonPath)],
  ['nodeRequirement', (value) => (isObject(value) ? nodeRequirement(value) : [])],
  ['nodeRequirements', (value) => (isObject(value) ? nodeRequirements(value) : [])],
]);
