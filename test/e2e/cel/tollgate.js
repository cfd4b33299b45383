// The other side of the comparison: the same expressions, on the same request, through compiled Wasm.
import { internalCel } from '#src/cel/expression.js';
import { FileFacts } from '#src/engine/file-facts.js';
import { admissionRequest, reviewBytes } from '#src/kubernetes/requests.js';
import { userOf } from '#src/kubernetes/users.js';
import { compileAll } from '../../support/cel.js';
import { ERROR, REFUSED } from './oracle.js';
import { check } from './rendering.js';
import { grants, sample, user } from './sample.js';

const bindings = {
  authorizer: internalCel('@authorizer(@request.userInfo)'),
  'authorizer.requestResource': internalCel(
    '@requestResource(@request.userInfo, @request.resource, null, @request.namespace, @request.name)',
  ),
};

/** For each rendering: its value, ERROR or REFUSED. */
export async function askTollgate(renderings) {
  const run = compileAll(renderings.map(({ text }) => ({ expr: check(text).expr, bindings })));
  const bytes = reviewBytes(admissionRequest({ object: sample, user: userOf(user) }));
  const results = await run({ bytes, facts: new FileFacts({ context: grants }) });
  return renderings.map(({ accepted }, index) => (accepted ? (results[index].value ?? ERROR) : REFUSED));
}
