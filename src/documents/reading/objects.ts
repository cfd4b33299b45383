// From a parsed document to the Kubernetes objects that kubectl would send.
import type { Tree } from './compose.js';
import { didYouMean, type Diagnostic } from '../diagnostic.js';
import type { SourceDocument } from '../document.js';
import { isObject, setKey, type Json, type JsonObject, type Path } from '../json.js';
import { offsetOf, ParsedDocument } from './locate.js';
import type { Finding } from './source.js';

export type Report = (severity: Diagnostic['severity'], finding: Finding) => void;

const isName = (value: Json | undefined): value is string => typeof value === 'string' && value !== '';
const isTyped = (value: JsonObject): boolean => isName(value.apiVersion) && isName(value.kind);

/** Whether a value was meant as an object for a cluster, however badly. A chart's `Chart.yaml` was not. */
export function looksLikeObject(value: Json): boolean {
  if (Array.isArray(value)) return value.some((item) => isObject(item) && isTyped(item));
  if (!isObject(value)) return false;
  // With `items`, kubectl would read it as a List.
  if (isName(value.apiVersion) && value.apiVersion.startsWith('kustomize.config.k8s.io/')) return 'items' in value;
  const types = Number('apiVersion' in value) + Number('kind' in value);
  return types === 2 || (types === 1 && ['metadata', 'spec', 'items'].some((key) => key in value));
}

export function objectsOf(tree: Tree, anyMap: boolean, report: Report): SourceDocument[] {
  const at = (path: Path): number => offsetOf(tree, path, { key: true });
  const refuse = (path: Path, message: string, help?: string): [] => {
    report('error', { offset: at(path), message, help });
    return [];
  };

  const refuseUntyped = (value: JsonObject, path: Path): [] => {
    const field = isName(value.kind) ? 'apiVersion' : 'kind';
    if (field in value) return refuse([...path, field], `\`${field}\` must be a string that is not empty`);
    const typo = Object.keys(value).find((key) => didYouMean(key, [field]));
    const message = `not a Kubernetes object: \`${field}\` is missing`;
    return typo === undefined ? refuse(path, message) : refuse([...path, typo], message, didYouMean(typo, [field]));
  };

  const accept = (value: JsonObject, path: Path): SourceDocument[] => {
    if (!isTyped(value)) return refuseUntyped(value, path);
    const metadata = value.metadata ?? {};
    if (!isObject(metadata)) return refuse([...path, 'metadata'], '`metadata` must be a map');
    const mistakes = [
      ...['name', 'generateName', 'namespace'].flatMap((field) => notText(metadata[field], ['metadata', field])),
      ...['labels', 'annotations'].flatMap((field) => notTextMap(metadata[field], ['metadata', field])),
    ];
    for (const mistake of mistakes) refuse([...path, ...mistake.path], mistake.message, mistake.help);
    if (value.apiVersion === 'v1' && (value.kind === 'ConfigMap' || value.kind === 'Secret')) {
      for (const field of ['data', 'stringData', 'binaryData']) {
        for (const { path: inner, message, help } of notTextMap(value[field], [field])) {
          report('warning', { offset: at([...path, ...inner]), message: `${message}: a cluster refuses it`, help });
        }
      }
    }
    return mistakes.length > 0 ? [] : [new ParsedDocument(tree, path, withEmptyText(value, metadata))];
  };

  const { value } = tree.root;
  if (value === null) return [];
  if (Array.isArray(value)) {
    return refuse([], 'not a Kubernetes object: this is a list', 'separate objects with `---`, or use `kind: List`');
  }
  if (!isObject(value)) return refuse([], 'not a Kubernetes object: this is a single value, not a map');
  if (!isTyped(value)) return anyMap ? [new ParsedDocument(tree, [], value)] : refuseUntyped(value, []);
  if (!('items' in value)) return accept(value, []);

  const [kind, items] = [value.kind as string, value.items ?? []];
  if (!Array.isArray(items)) return refuse(['items'], '`items` must be a list: kubectl reads it as a list of objects');
  if (!kind.endsWith('List')) {
    const message = `kubectl takes any object with \`items\` for a list: it reads the items and drops this ${kind}`;
    report('warning', { offset: at(['items']), message });
  }
  const implied = { apiVersion: value.apiVersion as string, kind: kind.replace(/List$/, '') };
  return items.flatMap((item, index) => {
    const path = ['items', index];
    if (!isObject(item)) return refuse(path, 'not a Kubernetes object: an item of a List must be a map');
    if (Array.isArray(item.items)) return refuse(path, 'kubectl does not read a List inside a List');
    return accept(item.kind || item.apiVersion || !implied.kind ? item : { ...item, ...implied }, path);
  });
}

interface Mistake {
  path: Path;
  message: string;
  help?: string;
}

function notText(value: Json | undefined, path: Path): Mistake[] {
  if (value === undefined || value === null || typeof value === 'string') return [];
  const subject = `\`${path.at(-1)}\` in \`${path.slice(0, -1).join('.')}\` must be a string`;
  if (typeof value === 'object') return [{ path, message: subject }];
  const type = typeof value === 'boolean' ? 'boolean' : 'number';
  return [{ path, message: `${subject}, but kubectl reads a ${type}`, help: 'put the value in quotes' }];
}

function notTextMap(map: Json | undefined, path: Path): Mistake[] {
  if (map === undefined || map === null) return [];
  if (!isObject(map)) return [{ path, message: `\`${path.join('.')}\` must be a map` }];
  return Object.entries(map).flatMap(([key, value]) => notText(value, [...path, key]));
}

/** The API server reads a label or an annotation with no value as empty text. */
function withEmptyText(value: JsonObject, metadata: JsonObject): JsonObject {
  let result = metadata;
  for (const field of ['labels', 'annotations']) {
    const map = metadata[field];
    if (!isObject(map) || !Object.values(map).includes(null)) continue;
    const filled: JsonObject = {};
    for (const [key, text] of Object.entries(map)) setKey(filled, key, text ?? '');
    result = { ...result, [field]: filled };
  }
  return result === metadata ? value : { ...value, metadata: result };
}
