// The functions that a policy declares. A call is replaced by the body, so the compiler never meets one.
import type { Call, Expr } from '../../cel/ast.js';
import type { Declarations } from '../../cel/declarations/index.js';
import { MACRO_USAGE } from '../../cel/macros.js';
import type { CelType } from '../../cel/types.js';
import { Declared } from './declared.js';
import type { Field } from './field.js';
import { languageFunctions } from './names.js';
import type { Lowered } from './scope.js';

const SIGNATURE = /^([A-Za-z_]\w*)\(\s*((?:[A-Za-z_]\w*\s*,\s*)*[A-Za-z_]\w*)?\s*\)$/;

export class PolicyFunctions {
  /** The language's functions and the policy's own. */
  readonly declarations: Declarations;
  private readonly own = new Map<string, { bindings: string[]; body: Declared }>();

  constructor(
    functions: Field<Record<string, string>> | undefined,
    lowerBody: (body: Field<string>, parameters: Map<string, string>) => Lowered,
  ) {
    this.declarations = functions ? { ...languageFunctions() } : languageFunctions();
    for (const [signature, field] of functions?.entries<string>() ?? []) {
      const [, name, list] = SIGNATURE.exec(signature) ?? [];
      const names = list?.split(/\s*,\s*/) ?? [];
      const parameters = new Map(names.map((parameter) => [parameter, `@${name}_${parameter}`]));
      if (name === undefined || parameters.size < names.length || parameters.has('params')) {
        const help = 'write a name and distinct parameters, none of them `params`: `isTrusted(image)`';
        field.error(`\`${signature}\` does not declare a function`, help, { key: true });
      } else if (Object.hasOwn(this.declarations, name) || Object.hasOwn(MACRO_USAGE, name)) {
        field.error(`there is already a function \`${name}\``, undefined, { key: true });
      } else {
        const body = new Declared(`function \`${name}\``, field, () => lowerBody(field, parameters));
        this.own.set(name, { bindings: [...parameters.values()], body });
        const get = (): string => `(${names.map(() => 'dyn').join(', ')}) -> ${signatureOf(body.lowered().type)}`;
        Object.defineProperty(this.declarations, name, { get, enumerable: true });
      }
    }
  }

  checkAll(): void {
    for (const { body } of this.own.values()) body.lowered();
  }

  expand({ name, args }: Call): Lowered | undefined {
    const called = this.own.get(name);
    if (!called) return undefined;
    const body = called.body.lowered();
    const bind = (inner: Expr, value: Expr, index: number): Expr => ({
      kind: 'bind',
      name: called.bindings[index] ?? '',
      value,
      body: inner,
      offset: 0,
    });
    return { ...body, expr: args.reduceRight(bind, body.expr) };
  }
}

/** A declaration cannot spell an object's fields, so a function that returns one returns `dyn`. */
function signatureOf({ kind, name, parameters }: CelType): string {
  if (kind === 'object' || kind === 'variable') return 'dyn';
  return parameters.length > 0 ? `${name}(${parameters.map(signatureOf).join(', ')})` : name;
}
