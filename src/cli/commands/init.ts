import { existsSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { Command } from 'commander';
import { InputError, printable } from '../../documents/diagnostic.js';
import { toYaml } from '../../documents/print.js';
import { addExamples, EXIT, type ExitCode } from '../command.js';
import type { Io } from '../io.js';
import { makeFolder } from '../make-folder.js';

const DEFAULT_NAME = 'trusted-images';

export function define(command: Command): void {
  command.argument('[folder]', `where to write; the policy is named after it (default: policies/${DEFAULT_NAME})`);
  addExamples(command, {
    'Start with an example, and run its suite': 'policy init && policy test policies',
    'Start another policy': 'policy init policies/resource-limits',
  });
}

export function run([folder = join('policies', DEFAULT_NAME)]: string[], _: object, io: Io): ExitCode {
  const name = toYaml(nameFrom(folder)).trim();
  const files = { [join(folder, 'policy.yaml')]: policyText(name), [join(folder, 'test.yaml')]: suiteText(name) };
  const taken = Object.keys(files).find((file) => existsSync(file));
  if (taken) throw new InputError(`${taken} exists already: name another folder, as in \`policy init policies/NAME\``);

  makeFolder(folder);
  for (const [file, text] of Object.entries(files)) {
    writeFileSync(file, text, { flag: 'wx' });
    io.stdout.write(`Wrote ${printable(file)}\n`);
  }
  const shown = printable(/^[\w./-]+$/.test(folder) ? folder : `'${folder.replaceAll("'", "'\\''")}'`);
  io.stdout.write(
    `\nRun the suite:    policy test ${shown}\nJudge manifests:  policy test -p ${shown} FILE_OR_FOLDER\n`,
  );
  return EXIT.ok;
}

function nameFrom(folder: string): string {
  const words = basename(resolve(folder))
    .toLowerCase()
    .slice(0, 63)
    .match(/[a-z0-9]+/g);
  return words?.join('-') ?? DEFAULT_NAME;
}

const policyText = (name: string): string => `apiVersion: tollgate.dev/v1
kind: Policy
metadata:
  name: ${name}
spec:
  action: Deny # or Warn, or Audit
  match:
    kinds: [Pod] # also the pods inside Deployments, Jobs and other workloads
  params:
    registries: [registry.example.com/]
  rules:
    - name: registry
      forEach: containers
      validate: params.registries.exists(registry, item.image.startsWith(registry))
      message: "container {{ item.name }} pulls {{ item.image }}, which is not from a trusted registry"
`;

const suiteText = (name: string): string => `apiVersion: tollgate.dev/v1
kind: PolicyTest
metadata:
  name: ${name}
spec:
  policies: [policy.yaml]
  cases:
    - name: an image from the registry is allowed
      object:
        apiVersion: v1
        kind: Pod
        metadata: { name: web }
        spec:
          containers: [{ name: web, image: "registry.example.com/web:1.0" }]
      expect: { allowed: true, matched: true }

    - name: any other image is denied
      object:
        apiVersion: v1
        kind: Pod
        metadata: { name: web }
        spec:
          containers: [{ name: web, image: "nginx:1.27" }]
      expect: { allowed: false, rule: registry, message: "nginx:1.27" }
`;
