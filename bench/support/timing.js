export const median = (values) => values.toSorted((left, right) => left - right)[values.length >> 1];

/** Gives each contender a turn in every round, so that a busy moment on the machine falls on all alike. */
export async function inTurns(rounds, contenders) {
  const results = contenders.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [position, contender] of contenders.entries()) results[position].push(await contender());
  }
  return results;
}

/** The median microseconds a call of each function, after a round to warm up. */
export async function microsecondsOf(calls, { rounds = 9, millisecondsEach = 200 } = {}) {
  const time = (call) => async () => {
    const start = performance.now();
    let count = 0;
    while (performance.now() - start < millisecondsEach) for (let n = 0; n < 10; n++, count++) await call();
    return ((performance.now() - start) * 1000) / count;
  };
  return (await inTurns(rounds + 1, calls.map(time))).map((times) => median(times.slice(1)));
}

export const microseconds = (value) => `${value.toFixed(1)} µs`;
export const mebibytes = (bytes) => `${(bytes / 2 ** 20).toFixed(1)} MiB`;
