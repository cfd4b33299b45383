// The outside programs that end-to-end tests run. `node test/e2e/support/programs.js` installs those that are missing.
import { spawnSync } from 'node:child_process';
import { accessSync, constants, existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const PREFIX = join(import.meta.dirname, '..', '..', '..', '.cache', 'programs');

/** The conda-forge package that holds each program. */
const PACKAGES = {
  etcd: 'etcd',
  'kube-apiserver': 'kubernetes-server=1.34',
  'kube-controller-manager': 'kubernetes-server=1.34',
  'kube-scheduler': 'kubernetes-server=1.34',
  kubectl: 'kubernetes-client=1.34',
  helm: 'kubernetes-helm',
  opa: 'opa',
  conftest: 'conftest',
};

function isExecutable(file) {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

function find(name) {
  const folders = [...(process.env.PATH ?? '').split(delimiter).filter(Boolean), join(PREFIX, 'bin')];
  return folders.map((folder) => join(folder, name)).find(isExecutable);
}

function install(names) {
  const missing = names.filter((name) => !find(name));
  if (missing.length === 0) return;
  const advice = `Put ${missing.join(', ')} on PATH, or install micromamba, with which they are fetched from conda-forge.`;
  const micromamba = find('micromamba');
  if (!micromamba) throw new Error(`Programs are missing. ${advice}`);
  const command = existsSync(join(PREFIX, 'conda-meta')) ? 'install' : 'create';
  const packages = new Set(missing.map((name) => PACKAGES[name]));
  const options = ['--yes', '--quiet', '--prefix', PREFIX, '--override-channels', '--channel', 'conda-forge'];
  console.error(`Installing ${[...packages].join(', ')} into ${PREFIX}`);
  const { status } = spawnSync(micromamba, [command, ...options, ...packages], { stdio: ['ignore', 2, 2] });
  if (status !== 0 || !missing.every(find)) throw new Error(`micromamba could not install them. ${advice}`);
}

/** Where a program is: on PATH, or else under .cache/, where it is installed if need be. */
export function programPath(name) {
  if (!Object.hasOwn(PACKAGES, name)) throw new Error(`${name} is not one of ${Object.keys(PACKAGES).join(', ')}`);
  install([name]);
  return find(name);
}

if (process.argv[1] === import.meta.filename) {
  try {
    install(Object.keys(PACKAGES));
  } catch (error) {
    console.error(error.message);
    process.exitCode = 1;
  }
}
