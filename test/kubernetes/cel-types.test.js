import test from 'ava';
import { formatType } from '#src/cel/types.js';
import { celTypeOf } from '#src/kubernetes/cel-types.js';
import { builtInTypes, apiVersionOf } from '#src/kubernetes/resources.js';
import { schemaOfKind } from '#src/kubernetes/schema.js';

test('fields have the types that a policy sees', (t) => {
  const typeOf = (struct, field) => formatType(celTypeOf(struct).fields.get(field));
  t.is(typeOf('PodSpec', 'containers'), 'list(Container)');
  t.is(typeOf('ObjectMeta', 'labels'), 'map(string, string)');
  t.is(typeOf('ObjectMeta', 'finalizers'), 'list(string)');
  t.is(typeOf('ServicePort', 'targetPort'), 'dyn');
  t.is(celTypeOf('PodSpec').fields.get('constructor'), undefined);
});

test('every type that a built-in kind leads to is in the table', (t) => {
  const seen = new Set();
  function visit({ name, fields, parameters }) {
    parameters.forEach(visit);
    if (!fields || seen.has(name)) return;
    seen.add(name);
    for (const field of fields.keys()) visit(fields.get(field));
  }
  for (const type of builtInTypes()) visit(celTypeOf(schemaOfKind(apiVersionOf(type), type.kind)));
  t.true(seen.has('WindowsSecurityContextOptions'));
});
