import { BOOL, DYN, INT, listType, mapType, objectType, STRING, type CelType } from '../cel/types.js';
import { fieldsOf, structNamed, type ScalarType, type Schema } from './schema.js';

/** Objects reach a policy as JSON, in which bytes, times and quantities are strings. */
const SCALAR_TYPES: Record<ScalarType, CelType> = {
  string: STRING,
  bytes: STRING,
  time: STRING,
  integer: INT,
  boolean: BOOL,
  // Inside a custom resource, nothing makes a string of `cpu: 1`.
  quantity: DYN,
  number: DYN,
  intOrString: DYN,
  any: DYN,
};

/** The CEL type of one of Kubernetes' types, given by name (`PodSpec`) or as `schemaOfKind` gives it. */
export function celTypeOf(type: string | Schema): CelType {
  const schema = typeof type === 'string' ? structNamed(type) : type;
  if (schema.type === 'list') return listType(celTypeOf(schema.items));
  if (schema.type === 'map') return mapType(STRING, celTypeOf(schema.values));
  if (schema.type !== 'struct') return SCALAR_TYPES[schema.type];
  return objectType(schema.name, {
    keys: () => fieldsOf(schema.name).keys(),
    get: (name: string) => {
      const field = fieldsOf(schema.name).get(name);
      return field && celTypeOf(field.schema);
    },
  });
}
