// The same expressions, given to a real API server and to Tollgate. CEL_SEED and CEL_COUNT choose other generated ones.
import { readFileSync } from 'node:fs';
import test from 'ava';
import { departures, edges } from './cel/edges.js';
import { generateExpressions } from './cel/generator.js';
import { askApiServer, ERROR, REFUSED } from './cel/oracle.js';
import { rendering } from './cel/rendering.js';
import { askTollgate } from './cel/tollgate.js';

const COUNT = 2100;
const SEED = Number(process.env.CEL_SEED ?? 1);
const generated = generateExpressions(Number(process.env.CEL_COUNT ?? COUNT), SEED);
const mistyped = generateExpressions(300, SEED, { mistyped: true });

/** What the server gives where Tollgate knowingly gives something else. docs/functions.md lists these. */
const KNOWN_DIFFERENCES = {
  // The server evaluates conversions of constants, and constant indexes, while it compiles. Tollgate errs later.
  'true || uint(-1) == 1u': REFUSED,
  "string(b'\\xff')": REFUSED,
  'int(string(1.5))': REFUSED,
  "{'a': 1}[dyn([1])]": REFUSED,
  // The server takes a variable that holds a type for the name of one.
  '[int].exists(t, t == int)': REFUSED,
  // The server fails to recognise a quantity that is a sum on the right of `==`, or in a variable that is optional.
  "quantity('2') == quantity('1').add(1)": ERROR,
  "[optional.of(quantity('1'))].map(o, o.value())": ERROR,
  // Tollgate's complaint ends at "invalid host".
  "[format.uri().validate(['http://[x]/'][0])]": String.raw`<[of ["parse \"http://[x]/\": invalid host: ParseAddr(\"x\"): unable to parse IP"]]>`,
};

const outcomes = new Map();

test.before(async () => {
  const sources = [...edges, ...departures, ...generated, ...mistyped];
  const renderings = sources.map(rendering);
  const server = await askApiServer(renderings.map(({ text }) => text));
  const tollgate = await askTollgate(renderings);
  sources.forEach((source, index) =>
    outcomes.set(source, { source, server: server[index], tollgate: tollgate[index] }),
  );
});

const outcomesOf = (sources) => sources.map((source) => outcomes.get(source));
const differences = (sources) => outcomesOf(sources).filter(({ server, tollgate }) => server !== tollgate);

test('written cases agree with the API server, but for the known differences', (t) => {
  t.deepEqual(Object.fromEntries(differences(edges).map(({ source, server }) => [source, server])), KNOWN_DIFFERENCES);
});

test('where Tollgate leaves the specification for Kubernetes, the API server agrees', (t) => {
  t.true(departures.length > 0);
  t.deepEqual(differences(departures), []);
});

test('generated expressions agree with the API server', (t) => {
  t.deepEqual(differences(generated), []);
});

test('of expressions with operands of the wrong type, Tollgate refuses those that the API server does', (t) => {
  t.true(outcomesOf(mistyped).filter(({ server }) => server === REFUSED).length > 50);
  t.deepEqual(differences(mistyped), []);
});

test('at least 2,000 generated expressions compile, and most have a value', (t) => {
  const count = (outcome) => outcomesOf(generated).filter(({ server }) => server === outcome).length;
  t.log(`${generated.length} generated: ${count(REFUSED)} refused, ${count(ERROR)} errors; ${edges.length} written`);
  t.true(generated.length - count(REFUSED) >= 2000);
  t.true(count(ERROR) < generated.length / 3);
});

test('the docs give the numbers of cases', (t) => {
  const docs = readFileSync('docs/functions.md', 'utf8').replace(/\s+/g, ' ');
  const figure = (number) => number.toLocaleString('en-US');
  t.true(docs.includes(`${figure(edges.length)} written and ${figure(COUNT)} generated`), `${edges.length} written`);
});
