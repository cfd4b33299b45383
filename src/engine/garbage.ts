// V8 sizes its heap by the machine, and leaves hundreds of megabytes of a large request's garbage where they lie.

/** From this size on, a review leaves garbage that is worth a collection. */
export const LARGE_BYTES = 2 ** 20;
/** Below this resident size there is room for the costliest step of any request. */
const COMFORTABLE_BYTES = 192 * 2 ** 20;

let collect: (() => void) | undefined;

/** For a process that is ours, and has a memory limit to keep. A library leaves its host's collector alone. */
export function collectEagerly(): void {
  // Loaded here, since every command loads this file and node:v8 is slow to start.
  const v8 = process.getBuiltinModule('node:v8');
  v8.setFlagsFromString('--expose-gc');
  // The young generation takes its full size in one step. Doubling over hours of traffic, it would look like a leak.
  v8.setFlagsFromString('--semi-space-growth-factor=16');
  collect ??= process.getBuiltinModule('node:vm').runInNewContext('gc') as () => void;
}

export function canReclaim(): boolean {
  return collect !== undefined;
}

/** Call it when something large has been let go. */
export function reclaim(): void {
  if (collect && process.memoryUsage.rss() > COMFORTABLE_BYTES) collect();
}
