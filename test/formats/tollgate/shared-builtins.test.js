import test from 'ava';
import { compile } from '#src/compiler/compile.js';
import { judgeOf, lower, ours, pod, podSpec, policyOf } from '../../support/language.js';

const gate = (name, rest) => policyOf({ use: 'toleration-rbac', match: { namespaces: [name] }, ...rest }, name);

test('policies that use one built-in keep their own parameters, action and Exceptions', async (t) => {
  const { validate } = await judgeOf(
    gate('a') +
      gate('b') +
      gate('c', { action: 'Warn' }) +
      gate('d', { params: { ignoredKeys: ['spot'] } }) +
      gate('e') +
      ours('Exception', 'x', { policy: 'b', match: { users: ['guest'] } }),
  );
  const said = [];
  for (const namespace of 'abcde') {
    const { violations } = await validate(pod(podSpec({ tolerations: [{ key: 'spot' }] }), { namespace }));
    said.push(...violations.map(({ policy, action }) => `${policy} ${action}`));
  }
  t.deepEqual(said, ['a Deny', 'c Warn', 'e Deny']);
});

test('a further use of a built-in with the same parameters adds no second copy of its rules', async (t) => {
  const sizeOf = async (yaml) => compile((await lower(yaml)).ruleSet).length;
  const one = await sizeOf(gate('a'));
  const alike = (await sizeOf(gate('a') + gate('b'))) - one;
  const different = (await sizeOf(gate('a') + gate('b', { params: { ignoredKeys: ['spot'] } }))) - one;
  t.true(alike < different / 2, `${alike} and ${different} bytes`);
});
