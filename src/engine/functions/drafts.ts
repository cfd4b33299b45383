// An object as a change would leave it, for a rule whose later changes read the result of its earlier ones.
import { isObject, type Path } from '../../documents/json.js';
import { applyChange, type Strategy } from '../../kubernetes/changes.js';
import { anything, fail, list, overload, string } from './overloads.js';
import { Data, toJson, type HostLibrary } from './values.js';

export const drafts: HostLibrary = {
  '@changed': overload([anything, string, anything, list], (object, strategy, value, target) => {
    const before = toJson(object);
    if (!isObject(before)) return fail('there is no object to change');
    return new Data(applyChange(before, strategy as Strategy, toJson(value), toJson(target) as Path));
  }),
};
