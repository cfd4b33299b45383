import test from 'ava';
import { DEFAULT_RBAC } from '#src/kubernetes/generated/default-rbac.js';
import { RESOURCES } from '#src/kubernetes/generated/resources.js';
import { SCHEMA } from '#src/kubernetes/generated/schema.js';
import { defaultRbacTable } from '../../../scripts/kubernetes-tables/default-rbac.js';
import { resourceTable } from '../../../scripts/kubernetes-tables/resources.js';
import { schemaTable } from '../../../scripts/kubernetes-tables/schema.js';
import { startControlPlane } from '../support/control-plane.js';

let plane;
test.before(async () => (plane = await startControlPlane()));
test.after.always(() => plane?.stop());

for (const [name, shipped, tableOf] of [
  ['resources', RESOURCES, resourceTable],
  ['default roles', DEFAULT_RBAC, defaultRbacTable],
  ['types', SCHEMA, schemaTable],
]) {
  test(`the table of ${name} is what the API server says`, async (t) => {
    t.deepEqual(shipped.trim().split('\n').sort(), (await tableOf(plane)).split('\n').sort(), 'run `make tables`');
  });
}
