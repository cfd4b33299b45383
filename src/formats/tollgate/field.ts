import type { Position } from '../../documents/diagnostic.js';
import type { LocateOptions, SourceDocument } from '../../documents/document.js';
import { isObject, valueAt, type Json, type Path } from '../../documents/json.js';
import { checkSchema } from '../../documents/schema.js';
import type { LoweringContext } from '../format.js';
import { SCHEMAS } from './schemas.js';

type Element<T> = T extends readonly (infer Item)[] ? Item : T;

/** A value in a document that has passed its schema, together with the means to report a mistake at its place. */
export class Field<T> {
  constructor(
    readonly document: SourceDocument,
    readonly path: Path,
    readonly report: LoweringContext['report'],
    readonly value: T = valueAt(document.value, path) as T,
  ) {}

  /** Undefined when the key is absent. */
  get<Key extends keyof T & string>(key: Key): Field<NonNullable<T[Key]>> | undefined {
    const value = valueAt(this.value as Json, [key]);
    return value === undefined || value === null ? undefined : this.child(key);
  }

  child<Child>(step: string | number): Field<Child> {
    const value = valueAt(this.value as Json, [step]) as Child;
    return new Field(this.document, [...this.path, step], this.report, value);
  }

  /** The elements of a list, or the one value that stands for a list. */
  items(): Field<Element<T>>[] {
    if (Array.isArray(this.value)) return this.value.map((_, index) => this.child(index));
    return [this as unknown as Field<Element<T>>];
  }

  entries<Child>(): [string, Field<Child>][] {
    return isObject(this.value) ? Object.keys(this.value).map((key) => [key, this.child(key)]) : [];
  }

  position(options?: LocateOptions): Position {
    return this.document.locate(this.path, options);
  }

  error(message: string, help?: string, options?: LocateOptions): void {
    this.report({ severity: 'error', message, help, position: this.position(options) });
  }

  warn(message: string, help?: string, options?: LocateOptions): void {
    this.report({ severity: 'warning', message, help, position: this.position(options) });
  }
}

/** Checks the documents of a kind against their schema, and gives the `spec` of each that can be read further. */
export function specsOf<Spec>(
  kind: keyof typeof SCHEMAS,
  documents: readonly SourceDocument[],
  report: LoweringContext['report'],
): Field<Spec>[] {
  return documents.flatMap((document) => {
    if (document.value.kind !== kind) return [];
    const mistakes = checkSchema(document, [], SCHEMAS[kind]);
    mistakes.forEach((mistake) => report(mistake));
    // An unknown field gets in nobody's way, so the mistakes behind it can be reported in the same run.
    const isReadable = mistakes.length === 0 || checkSchema(document, [], withAnyFields(SCHEMAS[kind])).length === 0;
    return isReadable ? [new Field<Spec>(document, ['spec'], report)] : [];
  });
}

function withAnyFields(schema: object): object {
  const keep = (key: string, value: unknown): unknown => (key === 'additionalProperties' && !value ? undefined : value);
  return JSON.parse(JSON.stringify(schema, keep)) as object;
}
