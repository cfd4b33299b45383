// How long 100,000 pods take against one compressed set of requirements.
import { Requirements } from '#src/kubernetes/requirements.js';
import { median } from './support/timing.js';

const PODS = 100_000;
const RUNS = 7;
const AIM_SECONDS = 0.2;

const ZONE = 'topology.kubernetes.io/zone';
const TYPE = 'node.kubernetes.io/instance-type';
const CORES = 'example.com/cores';
const types = Array.from({ length: 500 }, (_, index) => `m${index}.large`);

const provisioner = Requirements.fromProvisioner({
  labels: { 'kubernetes.io/os': 'linux' },
  requirements: [
    { key: ZONE, operator: 'In', values: ['a', 'b', 'c'] },
    { key: ZONE, operator: 'NotIn', values: ['c'] },
    { key: TYPE, operator: 'In', values: types.slice(0, 400) },
    { key: TYPE, operator: 'NotIn', values: types.slice(0, 50) },
    { key: CORES, operator: 'Gt', values: ['4'] },
    { key: CORES, operator: 'Lt', values: ['65'] },
    { key: 'example.com/reserved', operator: 'DoesNotExist' },
  ],
}).compress();

// Each has a nodeSelector of two labels and an affinity term of one expression.
const pods = Array.from({ length: PODS }, (_, index) => ({
  nodeSelector: { 'kubernetes.io/os': 'linux', [ZONE]: 'abc'[index % 3] },
  term: {
    matchExpressions: [
      index % 4 === 0
        ? { key: CORES, operator: 'Gt', values: [String(index % 97)] }
        : { key: TYPE, operator: index % 4 === 1 ? 'NotIn' : 'In', values: [types[index % 499], types[index % 457]] },
    ],
  },
}));

const requirementsOf = (pod) => Requirements.fromLabels(pod.nodeSelector).intersect(Requirements.fromTerm(pod.term));

export default function* measure() {
  const times = [];
  let fitting;
  for (let run = 0; run < RUNS; run++) {
    const start = process.cpuUsage();
    fitting = pods.filter((pod) => provisioner.compatible(requirementsOf(pod))).length;
    const { user, system } = process.cpuUsage(start);
    times.push((user + system) / 1e6);
  }

  const explained = pods.filter((pod) => provisioner.conflicts(requirementsOf(pod)).length === 0).length;
  if (explained !== fitting) throw new Error(`${fitting} pods are compatible, but ${explained} have no conflict`);

  yield {
    measure: '100,000 pods against compressed `Requirements`',
    ours: `${median(times).toFixed(3)} s of CPU`,
    against: `${AIM_SECONDS} s`,
    ratio: median(times) / AIM_SECONDS,
    atMost: 1,
  };
}
