/** The largest file, in bytes. */
export const MAX_FILE_BYTES = 64 * 1024 * 1024;

/** The most line breaks, commas, colons, dashes and opening brackets in a file. Memory grows with these, not with bytes. */
export const MAX_FILE_MARKS = 5_000_000;

/** How deep maps and lists may nest, with aliases followed. */
export const MAX_DEPTH = 200;

/** How many characters aliases may add to one file. */
export const MAX_ALIAS_EXPANSION = 16 * 1024 * 1024;

/** How many errors, and how many warnings, are listed for one file. */
export const MAX_FILE_DIAGNOSTICS = 100;
