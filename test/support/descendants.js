import { madeBy } from '#src/kubernetes/controllers.js';

/** All that a workload leads to: a ReplicaSet or a Job where there is one, and then a Pod. */
export function descendantsOf(workload) {
  const made = madeBy(workload);
  return made ? [made, ...descendantsOf(made.object)] : [];
}
