// Both uses of the test pods of Pod Security Admission.
import checkFixtures from './pod-security-fixtures.js';
import checkWorkload from './pod-security-workload.js';

export default async function check(checkout) {
  return [await checkFixtures(checkout), checkWorkload(checkout)].every(Boolean);
}
