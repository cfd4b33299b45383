// The schema of a value somewhere in an object. Inside a custom resource there are only field names to go by.
import { type JsonObject, type Path } from '../../documents/json.js';
import { fieldsOf, schemaOf, structNamed, type Schema } from '../schema.js';

/** A schema, or what stands for one where there is none. */
export type Shape = Schema | { type: 'unknown'; isMetadata?: boolean };

const UNKNOWN: Shape = { type: 'unknown' };

/** Names that mean in a custom resource what they mean in a pod, with the type that has them. */
const POD_FIELDS: Record<string, readonly string[]> = {
  PodSpec: [
    'affinity',
    'containers',
    'ephemeralContainers',
    'hostAliases',
    'imagePullSecrets',
    'initContainers',
    'nodeSelector',
    'resourceClaims',
    'schedulingGates',
    'tolerations',
    'topologySpreadConstraints',
    'volumes',
  ],
  Container: ['env', 'envFrom', 'ports', 'resources', 'volumeDevices', 'volumeMounts'],
};

export function childShape(shape: Shape, step: string | number): Shape {
  if (shape.type === 'list') return shape.items;
  if (shape.type === 'map') return shape.values;
  if (typeof step === 'number') return UNKNOWN;
  if (shape.type === 'struct') return fieldsOf(shape.name).get(step)?.schema ?? UNKNOWN;
  if (/metadata$/i.test(step)) return { type: 'unknown', isMetadata: true };
  if (shape.type === 'unknown' && shape.isMetadata) return childShape(structNamed('ObjectMeta'), step);
  const owner = Object.keys(POD_FIELDS).find((name) => POD_FIELDS[name]?.includes(step));
  return owner ? childShape(structNamed(owner), step) : UNKNOWN;
}

export function shapeAt(object: JsonObject, path: Path): Shape {
  return path.reduce<Shape>(childShape, schemaOf(object) ?? UNKNOWN);
}
