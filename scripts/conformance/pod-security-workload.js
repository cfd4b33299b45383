// The benchmark's twelve checks on every test pod of Pod Security Admission: as a ValidatingAdmissionPolicy in
// `policy test`, and as Rego in `opa eval`. Each side reads the YAML by itself.
import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

const ROOT = join(import.meta.dirname, '../..');
const WORKLOAD = join(ROOT, 'bench/workload');
const OUTPUT = { encoding: 'utf8', maxBuffer: 2 ** 28 };

function byOpa(files) {
  const query =
    '[denied | some text in input; pod := yaml.unmarshal(text); denied := data.workload.deny with input as pod]';
  const input = JSON.stringify(files.map((file) => readFileSync(file, 'utf8')));
  const args = ['eval', '--format=raw', '--stdin-input', `--data=${join(WORKLOAD, 'checks.rego')}`, query];
  return JSON.parse(execFileSync('opa', args, { ...OUTPUT, input }));
}

function byTollgate(folder) {
  const args = [join(ROOT, 'dist/bin/policy.cjs'), 'test', '-o', 'json', '-p', join(WORKLOAD, 'checks.yaml'), folder];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, OUTPUT);
  if (status !== 0 && status !== 1) throw new Error(`policy test failed:\n${stderr}`);
  return new Map(
    JSON.parse(stdout).results.map(({ file, violations }) => [resolve(file), violations.map(({ message }) => message)]),
  );
}

export default function checkWorkload(checkout) {
  const folder = resolve(checkout, 'test/testdata');
  const files = readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith('.yaml'))
    .map((name) => join(folder, name));
  const [expected, actual] = [byOpa(files), byTollgate(folder)];
  const agreeing = files.filter((file, index) => {
    const [theirs, ours] = [expected[index], actual.get(file)].map((messages) => messages?.toSorted().join(', '));
    if (ours !== theirs) console.log(`  ${file}: opa gives ${theirs}; Tollgate gives ${ours}`);
    return ours !== undefined && ours === theirs;
  });
  console.log(
    `  the benchmark's checks: ${agreeing.length} of ${files.length} pods get opa's violations, ${expected.flat().length} in all`,
  );
  return files.length > 0 && agreeing.length === files.length;
}
