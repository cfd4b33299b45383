// The outside programs that end-to-end tests run. `node test/e2e/support/programs.js` installs those that are missing.
import { spawnSync } from 'node:child_process';
import { accessSync, constants, existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const PREFIX = join(import.meta.dirname, '..', '..', '..', '.cache', 'programs');

const KUBERNETES = '1.34';

/** The conda-forge package that holds each program. */
const PACKAGES = {
  etcd: 'etcd',
  'kube-apiserver': `kubernetes-server=${KUBERNETES}`,
  'kube-controller-manager': `kubernetes-server=${KUBERNETES}`,
  'kube-scheduler': `kubernetes-server=${KUBERNETES}`,
  kubectl: `kubernetes-client=${KUBERNETES}`,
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

/** The tests hold Tollgate to what one version does, and others differ, as in how kubectl reads JSON. */
function isRightVersion(name, file) {
  if (!name.startsWith('kube')) return true;
  const { stdout } = spawnSync(file, name === 'kubectl' ? ['version', '--client'] : ['--version'], {
    encoding: 'utf8',
  });
  return stdout?.includes(`v${KUBERNETES}.`);
}

const found = new Map();

function find(name) {
  const folders = [...(process.env.PATH ?? '').split(delimiter).filter(Boolean), join(PREFIX, 'bin')];
  const files = folders.map((folder) => join(folder, name));
  if (!found.get(name))
    found.set(
      name,
      files.find((file) => isExecutable(file) && isRightVersion(name, file)),
    );
  return found.get(name);
}

function install(names) {
  const missing = names.filter((name) => !find(name));
  if (missing.length === 0) return;
  const advice = `Put ${missing.join(', ')} on PATH (Kubernetes' in version ${KUBERNETES}), or install micromamba, with which they are fetched from conda-forge.`;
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
