// Runs other projects' own tests, from checkouts of their repositories. Each argument is NAME=PATH.
import { existsSync } from 'node:fs';

/** Each script's default export takes the checkout's path, prints its counts, and says whether they are good enough. */
const CHECKOUTS = {
  GATEKEEPER_LIBRARY: { repository: 'open-policy-agent/gatekeeper-library', script: './gatekeeper.js' },
  KYVERNO_POLICIES: { repository: 'kyverno/policies', script: './kyverno.js' },
  POD_SECURITY_ADMISSION: { repository: 'kubernetes/pod-security-admission', script: './pod-security-admission.js' },
};

const given = process.argv
  .slice(2)
  .map((argument) => argument.split(/=(.*)/s))
  .filter(([, path]) => path);
const wrong = given.find(([name, path]) => !Object.hasOwn(CHECKOUTS, name) || !existsSync(path));

if (given.length === 0 || wrong) {
  if (wrong) console.error(`There is no checkout at ${wrong[0]}=${wrong[1]}.`);
  console.error('Give `make conformance` the path of one or more checkouts:');
  for (const [name, { repository }] of Object.entries(CHECKOUTS)) console.error(`  ${name}=PATH  (${repository})`);
  process.exit(2);
}

for (const [name, path] of given) {
  const { repository, script } = CHECKOUTS[name];
  console.log(`\n${repository}`);
  const { default: check } = await import(script);
  if (!(await check(path))) process.exitCode = 1;
}
