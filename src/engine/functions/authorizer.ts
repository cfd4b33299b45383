// `authorizer.group(…).resource(…).check(…)`: each step adds to a question, which `check` puts to the facts.
import { stringAt, valueAt } from '../../documents/json.js';
import type { AccessRequest, UserInfo } from '../../kubernetes/admission.js';
import { dns1123Label, dns1123Subdomain } from '../../kubernetes/names.js';
import { isBlank } from '../../cel/go/strconv.js';
import { anyOf, anything, fail, map, opaque, overload, string } from './overloads.js';
import { Opaque, toJson, type HostContext, type HostFunction, type HostLibrary, type Value } from './values.js';

const AUTHORIZER = 'kubernetes.authorization.Authorizer';
const PATH_CHECK = 'kubernetes.authorization.PathCheck';
const GROUP_CHECK = 'kubernetes.authorization.GroupCheck';
const RESOURCE_CHECK = 'kubernetes.authorization.ResourceCheck';
const DECISION = 'kubernetes.authorization.Decision';

const NARROWING = ['subresource', 'namespace', 'name', 'fieldSelector', 'labelSelector'] as const;

type Attributes = Omit<NonNullable<AccessRequest['resourceAttributes']>, 'verb'>;
type Check = { user: UserInfo; path?: string } & Partial<Attributes>;

const step = (type: string, check: Check): Opaque => new Opaque(type, JSON.stringify(check));
const stepOf = (type: string) => opaque(type, ({ identity }) => JSON.parse(identity) as Check);
const decision = opaque(DECISION, ({ identity, state }) => ({ allowed: state === true, reason: identity }));

const userOf = (userInfo: Value): UserInfo => (toJson(userInfo) ?? {}) as UserInfo;
const required = (text: string, what: string): string => (isBlank(text) ? fail(`${what} must not be empty`) : text);

function narrowing(attribute: keyof Attributes): HostFunction {
  return overload([stepOf(RESOURCE_CHECK), string], (check, value) =>
    step(RESOURCE_CHECK, { ...check, [attribute]: value }),
  );
}

/** In one order and without empty fields, so that equal questions are equal text and share an answer. */
function attributesOf(check: Check, verb: string): AccessRequest['resourceAttributes'] {
  const attributes: AccessRequest['resourceAttributes'] = {
    verb,
    group: check.group ?? '',
    resource: check.resource ?? '',
  };
  for (const name of NARROWING) if (check[name]) attributes[name] = check[name];
  return attributes;
}

function serviceAccount(namespace: string, name: string): UserInfo {
  if (dns1123Subdomain(name).length > 0) fail('invalid service account name');
  if (dns1123Label(namespace).length > 0) fail('invalid service account namespace');
  // Kubernetes does not add system:authenticated here.
  const groups = ['system:serviceaccounts', `system:serviceaccounts:${namespace}`];
  return { username: `system:serviceaccount:${namespace}:${name}`, groups };
}

function decide(request: AccessRequest, context: HostContext): Opaque {
  const answer = context.ask({ type: 'access', ...request });
  return new Opaque(DECISION, stringAt(answer, ['reason']) ?? '', valueAt(answer, ['allowed']) === true);
}

export const authorizer: HostLibrary = {
  '@authorizer': overload([anything], (userInfo) => step(AUTHORIZER, { user: userOf(userInfo) })),
  '@requestResource': overload(
    [anything, map, anything, anything, anything],
    (userInfo, resource, subresource, namespace, name) => {
      const given = (value: Value = null): string | undefined => string(value) || undefined;
      return step(RESOURCE_CHECK, {
        user: userOf(userInfo),
        group: given(resource.get('group')),
        resource: given(resource.get('resource')),
        subresource: given(subresource),
        namespace: given(namespace),
        name: given(name),
      });
    },
  ),
  serviceAccount: overload([stepOf(AUTHORIZER), string, string], (_, namespace, name) =>
    step(AUTHORIZER, { user: serviceAccount(namespace, name) }),
  ),
  path: overload([stepOf(AUTHORIZER), string], ({ user }, path) =>
    step(PATH_CHECK, { user, path: required(path, 'path') }),
  ),
  group: overload([stepOf(AUTHORIZER), string], ({ user }, group) => step(GROUP_CHECK, { user, group })),
  resource: overload([stepOf(GROUP_CHECK), string], (check, resource) =>
    step(RESOURCE_CHECK, { ...check, resource: required(resource, 'resource') }),
  ),
  ...Object.fromEntries(NARROWING.map((name) => [name, narrowing(name)])),
  check: anyOf(
    overload([stepOf(RESOURCE_CHECK), string], (check, verb, context) =>
      decide({ user: check.user, resourceAttributes: attributesOf(check, verb) }, context),
    ),
    overload([stepOf(PATH_CHECK), string], ({ user, path = '' }, verb, context) =>
      decide({ user, nonResourceAttributes: { verb, path } }, context),
    ),
  ),
  allowed: overload([decision], ({ allowed }) => allowed),
  reason: overload([decision], ({ reason }) => reason),
  // A question that could not be answered is an error in `check` itself, which a policy cannot mistake for a "no".
  errored: overload([decision], () => false),
  error: overload([decision], () => ''),
};
