// The conformance cases of the CEL specification, in the terms of this project.
import { tests } from '@bufbuild/cel-spec/testdata/conformance.js';
import { call } from '#src/cel/build.js';
import * as types from '#src/cel/types.js';
import { TypeValue, Uint } from '#src/engine/functions/values.js';

/** Each has the specification's fields, and a `path` such as `basic/variables/self_eval_bound_lookup`. */
export const cases = tests.suites.flatMap((file) =>
  (file.suites ?? []).flatMap((section) =>
    (section.tests ?? []).map(({ original }) => ({
      ...original,
      path: `${file.name}/${section.name}/${original.name}`,
    })),
  ),
);

const SCALARS = {
  nullValue: ['null', () => null],
  boolValue: ['bool', Boolean],
  int64Value: ['int', BigInt],
  uint64Value: ['uint', BigInt],
  doubleValue: ['double', Number],
  stringValue: ['string', String],
  bytesValue: ['bytes', (text) => Uint8Array.from(Buffer.from(text, 'base64'))],
  typeValue: ['type', String],
};

/** A value of the specification's, as host functions see values. */
export function valueOf(written) {
  const [[kind, content]] = Object.entries(written);
  if (kind === 'listValue') return (content.values ?? []).map(valueOf);
  if (kind === 'mapValue')
    return new Map((content.entries ?? []).map(({ key, value }) => [valueOf(key), valueOf(value)]));
  const value = SCALARS[kind][1](content);
  return kind === 'uint64Value' ? new Uint(value) : kind === 'typeValue' ? new TypeValue(value) : value;
}

/** The same, as an expression that gives it. */
export function expressionOf(written) {
  const [[kind, content]] = Object.entries(written);
  if (kind === 'listValue') {
    const elements = (content.values ?? []).map((value) => ({ value: expressionOf(value), optional: false }));
    return { kind: 'list', elements, offset: 0 };
  }
  if (kind === 'mapValue') {
    const entry = ({ key, value }) => ({ key: expressionOf(key), value: expressionOf(value), optional: false });
    return { kind: 'map', entries: (content.entries ?? []).map(entry), offset: 0 };
  }
  if (kind === 'objectValue') {
    const conversion = content['@type'].split('.').at(-1).toLowerCase();
    return call(conversion, expressionOf({ stringValue: content.value }));
  }
  const [type, read] = SCALARS[kind];
  return { kind: 'literal', literal: { type, value: read(content) }, offset: 0 };
}

export function typeOf(written) {
  const [[kind, content]] = Object.entries(written);
  if (kind === 'primitive') return types.typeNamed(content.toLowerCase().replace('64', ''));
  if (kind === 'wellKnown') return types[content];
  if (kind === 'messageType') return types.typeNamed(content);
  if (kind === 'listType') return types.listType(typeOf(content.elemType));
  if (kind === 'mapType') return types.mapType(typeOf(content.keyType), typeOf(content.valueType));
  if (kind === 'typeParam') return { kind: 'variable', name: content, parameters: [] };
  if (kind !== 'abstractType') return kind === 'null' ? types.NULL : types.DYN;
  const parameters = (content.parameterTypes ?? []).map(typeOf);
  return content.name === 'optional_type'
    ? types.optionalType(...parameters)
    : { kind: 'opaque', name: content.name, parameters };
}
