// `make bench`: Tollgate and its peers on the same work, in one run. `make bench ONLY=http` runs one part.
import { cpus } from 'node:os';

const PARTS = ['engine', 'http', 'command', 'memory', 'scaling', 'kubernetes', 'requirements'];

const wanted = process.argv.length > 2 ? process.argv.slice(2) : PARTS;
const unknown = wanted.filter((part) => !PARTS.includes(part));
if (unknown.length > 0) {
  console.error(`there is no part ${unknown.join(', ')}; the parts are ${PARTS.join(', ')}`);
  process.exit(2);
}

function reachOf({ ratio, atLeast, atMost }) {
  if (atLeast !== undefined) return `${ratio >= atLeast ? 'meets' : 'MISSES'} ≥ ${atLeast}`;
  return atMost === undefined ? '' : `${ratio <= atMost ? 'meets' : 'MISSES'} ≤ ${atMost}`;
}

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}\n`);
console.log('| Measure | Tollgate | Against | Ratio | Reach |\n| --- | --- | --- | --- | --- |');
for (const part of wanted) {
  const { default: measure } = await import(`./${part}.js`);
  for await (const row of measure()) {
    console.log(`| ${[row.measure, row.ours, row.against, row.ratio?.toFixed(2), reachOf(row)].join(' | ')} |`);
  }
}
