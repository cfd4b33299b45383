// The API server decodes the object again after each of its own mutations: strictly, and with defaults.
import {
  formatPath,
  isObject,
  jsonEquals,
  valueAt,
  type Json,
  type JsonObject,
  type Path,
} from '../../documents/json.js';
import { applyChange } from '../../kubernetes/changes.js';
import { decode } from '../../kubernetes/decode.js';
import { fieldProblems } from '../../kubernetes/defaults.js';
import { applyPatch, diff, parsePointer } from '../../kubernetes/patch.js';
import { schemaOf } from '../../kubernetes/schema.js';

/** A way to a field on which an item of a list goes by its name if it has one, since later changes may move it. */
type Route = (string | number | { name: Json })[];

/** Throws if a mutation left a field that the object's type lacks, or a value of the wrong type. */
export function refuseNewFieldProblems(before: JsonObject, after: JsonObject): void {
  const problemsOf = (object: JsonObject): string[] => {
    const { unknownFields, invalidFields } = fieldProblems(object);
    return [
      ...unknownFields.map((path) => `${formatPath(path)} is an unknown field`),
      ...invalidFields.map(({ path, expected }) => `${formatPath(path)} has to be ${expected}`),
    ];
  };
  const problems = problemsOf(after);
  // A field that came with the object, such as one of a later Kubernetes, may have moved to another index.
  const general = (problem: string): string => problem.replace(/\[\d+\]/g, '');
  const earlier = new Set(problems.length > 0 ? problemsOf(before).map(general) : []);
  const added = problems.find((problem) => !earlier.has(general(problem)));
  if (added) throw new Error(added);
}

/** Shows later mutations the defaults of what earlier ones added, and keeps those out of the patch. */
export class InterimDefaults {
  private readonly added: { route: Route; value: Json | undefined }[] = [];

  /** An object that came without its defaults, as in another tool's suite, is left without them. */
  add(before: JsonObject, after: JsonObject): JsonObject {
    const missing = missingDefaults(after);
    if (missing.length === 0 || missingDefaults(before).length > 0) return after;
    for (const { path, value } of missing) this.added.push({ route: routeOf(after, path), value });
    return applyPatch(after, missing);
  }

  /** They stay if the API server would not put the same ones back. */
  remove(object: JsonObject): JsonObject {
    const untouched = this.added.flatMap(({ route, value }) => {
      const path = follow(object, route);
      return jsonEquals(valueAt(object, path), value) ? [[...path]] : [];
    });
    if (untouched.length === 0) return object;
    const bare = applyChange(object, 'remove', untouched);
    const defaulted = (each: JsonObject): JsonObject => applyPatch(each, missingDefaults(each));
    return jsonEquals(defaulted(bare), defaulted(object)) ? bare : object;
  }
}

function missingDefaults(object: JsonObject): ReturnType<typeof diff> {
  const schema = schemaOf(object);
  return schema ? diff(object, decode(object, schema).value).filter(({ op }) => op === 'add') : [];
}

function routeOf(object: JsonObject, pointer: string): Route {
  let value: Json | undefined = object;
  return parsePointer(pointer).map((key) => {
    const step = Array.isArray(value) ? Number(key) : key;
    value = valueAt(value, [step]);
    return typeof step === 'number' && isObject(value) && value.name ? { name: value.name } : step;
  });
}

function follow(object: JsonObject, route: Route): Path {
  let value: Json | undefined = object;
  return route.map((part) => {
    const items = Array.isArray(value) ? value : [];
    const step = typeof part === 'object' ? items.findIndex((item) => valueAt(item, ['name']) === part.name) : part;
    value = valueAt(value, [step]);
    return step;
  });
}
