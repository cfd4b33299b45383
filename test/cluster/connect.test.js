import { delimiter } from 'node:path';
import test from 'ava';
import { connect } from '#src/cluster/connect.js';
import { locateCluster } from '#src/cluster/location.js';
import { folderWith } from '../support/cli.js';
import { fakeCluster, kubeconfigFor } from '../support/fake-cluster.js';

test('without a kubeconfig there is no cluster, not a default one', (t) => {
  t.is(locateCluster({ HOME: folderWith(t)(), KUBECONFIG: '' }), undefined);
});

test('the flag comes before KUBECONFIG, and that before the home folder', (t) => {
  const at = folderWith(t, { flag: '', variable: '', '.kube/config': '' });
  const env = { HOME: at(), KUBECONFIG: [at('missing'), at('variable')].join(delimiter) };
  t.deepEqual(locateCluster(env, at('flag')), { kubeconfigs: [at('flag')] });
  t.deepEqual(locateCluster(env), { kubeconfigs: [at('variable')] });
  t.deepEqual(locateCluster({ HOME: at() }), { kubeconfigs: [at('.kube/config')] });
  t.throws(() => locateCluster(env, at('missing')), { name: 'InputError', message: /missing does not exist/ });
});

test('of several kubeconfigs the first to define a name wins, and a path in the address is kept', async (t) => {
  const { calls, routes, port } = await fakeCluster(t);
  routes['GET /proxy/version'] = { major: '1' };
  const at = folderWith(t, {
    first: kubeconfigFor(`http://127.0.0.1:${port}/proxy/`, 'first'),
    second: kubeconfigFor(`http://127.0.0.1:${port}`, 'second'),
  });
  const { value } = await connect({ kubeconfigs: [at('first'), at('second')] }).transport.call('GET', '/version');
  t.deepEqual(value, { major: '1' });
  t.is(calls[0].headers.authorization, 'Bearer first');
});

test('a broken kubeconfig is refused without being quoted', (t) => {
  const at = folderWith(t, { broken: 'users:\n- user: {token: hunter2\n', empty: 'clusters: []' });
  const error = t.throws(() => connect({ kubeconfigs: [at('broken')] }), { name: 'InputError' });
  t.notRegex(error.message, /hunter2/);
  t.throws(() => connect({ kubeconfigs: [at('empty')] }), { message: /no current context/ });
});
