// Prints the median seconds of each command line in its argument. It is a process of its own, since a large parent is
// slow to fork: that would add the same time to every contender, and flatter their ratio.
import { inTurns, median } from './timing.js';
import { run } from './process.js';

const ROUNDS = 61;

const commands = JSON.parse(process.argv[2]);
const times = await inTurns(
  ROUNDS,
  commands.map((command) => () => run(...command).seconds),
);
console.log(JSON.stringify(times.map(median)));
