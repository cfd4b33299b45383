import test from 'ava';
import { judgeOf, policyOf } from '../support/language.js';

const configMap = (labels) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: 'a', namespace: 'ci', labels },
});
const labelling = (value) => ({
  rules: [{ name: 'r', mutate: { default: { metadata: { labels: { added: value } } } } }],
});

test("mutatedOldObject() has the policies' changes, and none of the requester's", async (t) => {
  const showing = {
    rules: [{ name: 'r', validate: 'false', message: '{{ toJson(mutatedOldObject().metadata.labels) }}' }],
  };
  const judge = await judgeOf(policyOf(labelling('yes'), 'adds') + policyOf(showing, 'shows'));
  const { violations } = await judge.validate(configMap({ edit: 'new' }), { oldObject: configMap({ edit: 'old' }) });
  t.like(violations, [{ message: '{"added":"yes","edit":"old"}' }]);
});

test('a mutation that calls it is an error, not a loop', async (t) => {
  const judge = await judgeOf(policyOf(labelling('{{ mutatedOldObject().metadata.name }}')));
  const { allowed, violations } = await judge.mutate(configMap({}));
  t.false(allowed);
  t.regex(violations[0].message, /only a rule with `validate` can call/);
});
