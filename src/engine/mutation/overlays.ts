// Changes to a pod or a container that takes what it lacks from another part of its object.
import { isObject, jsonEquals, valueAt, type JsonObject, type Path } from '../../documents/json.js';
import { withValueAt } from '../../kubernetes/changes.js';
import { ownPart, viewOf, type Overlay } from '../../kubernetes/overlays.js';
import { restore } from './restore.js';

/** Lets `change` see each part as it is in effect, and keeps what it did. A container counts only if it is a target. */
export function throughOverlays(
  object: JsonObject,
  [overlay, ...others]: readonly Overlay[],
  targets: readonly Path[],
  change: (object: JsonObject) => JsonObject,
): JsonObject {
  if (!overlay) return change(object);
  const isIt = (target: Path): boolean =>
    target.length === overlay.path.length &&
    overlay.path.every((step, depth) => step === null || step === target[depth]);
  const path = overlay.type === 'Container' ? targets.find(isIt) : (overlay.path as Path);
  if (!path) return throughOverlays(object, others, targets, change);

  const own = valueAt(object, path);
  const view = viewOf(object, path, overlay);
  const changed = throughOverlays(withValueAt(object, path, view, 0) as JsonObject, others, targets, change);
  const after = valueAt(changed, path);
  if (!isObject(after)) return changed;
  const part = ownPart(own, view, after, overlay);
  return (
    jsonEquals(part, own ?? {}) ? restore(changed, object, path) : withValueAt(changed, path, part, 0)
  ) as JsonObject;
}
