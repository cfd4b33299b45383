import test from 'ava';
import fc from 'fast-check';
import { parseJson } from '#src/documents/json.js';
import { joinFiles, printDocuments, toYaml } from '#src/documents/print.js';
import { parseDocuments } from '#src/documents/read.js';
import { flowText } from '#src/documents/printing/render.js';
import { value } from '../support/yaml-arbitraries.js';
import { configMap, FORMS, HEAD, SCALARS } from '../support/yaml-forms.js';
import { startControlPlane } from './support/control-plane.js';

let plane;
test.before(async () => (plane = await startControlPlane()));
test.after.always(() => plane?.stop());

/** What kubectl would send, without the namespace that it adds. */
async function kubectlReads(input, dryRun = 'client') {
  const output = await plane.kubectl(['create', `--dry-run=${dryRun}`, '--validate=false', '-o=json', '-f=-'], {
    input,
  });
  const objects = output
    .split(/(?<=\n\})\n/)
    .filter(Boolean)
    .map(parseJson);
  for (const { metadata } of objects) delete metadata.namespace;
  return objects;
}

const weRead = (input) => parseDocuments(input, 'input').documents.map((document) => document.value);

for (const { name, input, objects, error } of FORMS) {
  test(`kubectl and the reader agree on ${name}`, async (t) => {
    const refused = parseDocuments(input, 'input').diagnostics.some(({ severity }) => severity === 'error');
    t.is(refused, Boolean(error));
    if (error) await t.throwsAsync(kubectlReads(input), { code: 1 });
    else if (objects.length === 0) await t.throwsAsync(kubectlReads(input), { message: /no objects passed/ });
    else t.deepEqual(weRead(input), await kubectlReads(input));
  });
}

test('kubectl and the reader agree on scalars, as values and as keys', async (t) => {
  const rows = SCALARS.map(([text, , key]) => `- ${text}\n${key === undefined ? '' : `- ${text}: 1\n`}`);
  const input = `${HEAD}x:\n${rows.join('')}`;
  t.deepEqual(weRead(input), await kubectlReads(input));
});

test('kubectl and the reader agree on whatever looks like a number', async (t) => {
  const numeric = fc.string({ unit: fc.constantFrom(...'0001179._-+eExXobf'), minLength: 1, maxLength: 7 });
  const texts = fc.sample(numeric, { seed: 1, numRuns: 20_000 }).filter((text) => text !== '-');
  const input = `${HEAD}x:\n${texts.map((text) => `- ${text}: ${text}\n`).join('')}`;
  const [[ours], [theirs]] = [weRead(input), await kubectlReads(input)];
  const shown = (objects) => objects.map((object, index) => `${texts[index]} ${flowText(object)}`);
  const expected = new Set(shown(theirs.x));
  t.deepEqual(
    shown(ours.x).filter((row) => !expected.has(row)),
    [],
  );
});

test('an annotation with no value is what the server makes of it', async (t) => {
  const input = HEAD.replace('a}', 'a, annotations: {k: }}');
  const [stored] = await kubectlReads(input, 'server');
  t.deepEqual(weRead(input)[0].metadata.annotations, stored.metadata.annotations);
});

test('the server refuses the data that the reader warns of', async (t) => {
  await t.throwsAsync(kubectlReads(`${HEAD}data: {k: yes}\n`, 'server'), { message: /BadRequest/ });
});

test('what is printed reads back the same in kubectl (eemeli/yaml#212)', async (t) => {
  const wanted = configMap('a', { x: fc.sample(value, { seed: 1, numRuns: 1500 }) });
  const inputs = [`${HEAD}x:\n- 1\n`, `${HEAD}x: [1]\n`, JSON.stringify(configMap('a'), null, 2)];
  const files = printDocuments(
    inputs.map((input) => ({ document: parseDocuments(input, 'f').documents[0], value: wanted })),
  );
  t.deepEqual(await kubectlReads(`${joinFiles(files)}---\n${toYaml(wanted)}`), Array(4).fill(wanted));
  t.deepEqual(await kubectlReads(files[2].after), [wanted]);
});

test('JSON files joined into one stream read back the same in kubectl', async (t) => {
  const inputs = FORMS.filter(({ name, objects }) => objects && name.includes('JSON'));
  const documents = inputs.flatMap(({ input }) => parseDocuments(input, 'f').documents);
  const joined = joinFiles(printDocuments(documents.map((document) => ({ document, value: document.value }))));
  t.deepEqual(
    await kubectlReads(joined),
    inputs.flatMap(({ objects }) => objects),
  );
});
