import type * as Re2 from 're2js';
import { lazyRequire } from './lazy-require.js';

/** Go's regular expressions, loaded when a pattern first needs them. */
export const re2 = lazyRequire<typeof Re2>('re2js');
