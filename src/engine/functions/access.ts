// A whole access check in one call, as the lowering of `tollgate.dev` policies writes it.
import { valueAt } from '../../documents/json.js';
import type { UserInfo } from '../../kubernetes/admission.js';
import { anything, fail, map, overload, string } from './overloads.js';
import { toJson, type HostLibrary } from './values.js';

export const access: HostLibrary = {
  '@allowed': overload([anything, map], (userInfo, given, context) => {
    const text = (name: string): string =>
      given.has(name) ? (string(given.get(name) ?? null) ?? fail(`${name} must be a string`)) : '';
    const resourceAttributes = {
      verb: text('verb'),
      group: text('group'),
      resource: text('resource').trim() === '' ? fail('resource must not be empty') : text('resource'),
      subresource: text('subresource') || undefined,
      namespace: text('namespace') || undefined,
      name: text('name') || undefined,
    };
    const user = (toJson(userInfo) ?? {}) as UserInfo;
    return valueAt(context.ask({ type: 'access', user, resourceAttributes }), ['allowed']) === true;
  }),
};
