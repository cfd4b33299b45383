import { fields } from '../../../documents/schema/build.js';

export interface Assertion {
  /** YAML reads a bare `yes` or `no` as a boolean. The default is yes. */
  violations?: number | boolean | 'yes' | 'no';
  /** A regular expression. Only the violations that it finds are counted. */
  message?: string;
}

export interface GatorCase {
  name?: string;
  object: string;
  inventory?: string[] | null;
  assertions: Assertion[];
  skip?: boolean;
}

export interface GatorTest {
  name?: string;
  template: string;
  constraint: string;
  expansion?: string;
  cases?: GatorCase[] | null;
  /** The constraint is expected not to fit the template. */
  invalid?: boolean;
  skip?: boolean;
}

export interface GatorSuite {
  tests: GatorTest[];
  skip?: boolean;
}

const TEXT = { type: 'string' };
const FLAG = { type: 'boolean' };

const ASSERTION = fields({
  violations: { anyOf: [{ type: 'integer', minimum: 0 }, { enum: ['yes', 'no', true, false] }] },
  message: TEXT,
});
const CASE = fields(
  {
    name: TEXT,
    object: TEXT,
    inventory: { type: 'array', items: TEXT, nullable: true },
    assertions: { type: 'array', items: ASSERTION, minItems: 1 },
    skip: FLAG,
  },
  ['object', 'assertions'],
);
const TEST = fields(
  {
    name: TEXT,
    template: TEXT,
    constraint: TEXT,
    expansion: TEXT,
    cases: { type: 'array', items: CASE, nullable: true },
    invalid: FLAG,
    skip: FLAG,
  },
  ['template', 'constraint'],
);

export const SUITE = {
  type: 'object',
  required: ['tests'],
  properties: { tests: { type: 'array', items: TEST }, skip: FLAG },
};
