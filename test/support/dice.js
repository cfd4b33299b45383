/** Seeded choices, for generated test input. */
export function dice(seed) {
  let state = seed;
  const below = (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
  const pick = (choices) => choices[below(choices.length)];
  const times = (min, max, make) => Array.from({ length: min + below(max - min + 1) }, (_, index) => make(index));
  return {
    below,
    pick,
    times,
    chance: (probability) => below(1000) < probability * 1000,
    /** Up to `max` different choices, and at least one unless `min` is 0. */
    some: (choices, min, max) => [...new Set(times(min, max, () => pick(choices)))],
  };
}
