import { constant } from '../../cel/build.js';
import { ERROR } from '../../cel/types.js';
import type { Field } from './field.js';
import type { Lowered } from './scope.js';

const MAX_CHAIN = 64;
let chain = 0;

/** A variable or a function, lowered when it is first used, so that the order of declaration does not matter. */
export class Declared {
  private result?: Lowered;
  private started = false;

  constructor(
    private readonly label: string,
    private readonly field: Field<string>,
    private readonly lower: () => Lowered,
  ) {}

  lowered(): Lowered {
    if (this.result) return this.result;
    if (this.started) return this.refuse('depends on itself');
    if (chain >= MAX_CHAIN) return this.refuse(`ends a chain of more than ${MAX_CHAIN} variables and functions`);
    this.started = true;
    chain++;
    try {
      return (this.result = this.lower());
    } finally {
      chain--;
    }
  }

  private refuse(why: string): Lowered {
    this.field.error(`${this.label} ${why}`, undefined, { key: true });
    return (this.result = { expr: constant(null), type: ERROR, reads: new Set(), size: 0 });
  }
}
