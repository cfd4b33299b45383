// The functions that a module leaves to its host.
import { access } from './access.js';
import { authorizer } from './authorizer.js';
import { certificates } from './certificates.js';
import { conversions } from './conversions.js';
import { drafts } from './drafts.js';
import { embedded } from './embedded.js';
import { encoding } from './encoding.js';
import { images } from './images.js';
import { lookups } from './lookups.js';
import { math } from './math.js';
import { namedFormats } from './named-formats.js';
import { network } from './network.js';
import { anyOf } from './overloads.js';
import { quantities } from './quantities.js';
import { regex } from './regex.js';
import { nodeRequirements } from './requirements.js';
import { runtime } from './runtime.js';
import { spelling } from './spelling.js';
import { strings } from './strings.js';
import { time } from './time.js';
import { urls } from './urls.js';
import type { HostFunction, HostLibrary } from './values.js';
import { versions } from './versions.js';

const libraries: HostLibrary[] = [
  access,
  authorizer,
  certificates,
  conversions,
  drafts,
  embedded,
  encoding,
  images,
  lookups,
  math,
  namedFormats,
  network,
  nodeRequirements,
  quantities,
  regex,
  runtime,
  spelling,
  strings,
  time,
  urls,
  versions,
];

/** Several libraries may define one name, as they do `string`. The first with an overload for the arguments answers. */
export function hostFunction(name: string): HostFunction | undefined {
  const definitions = libraries.flatMap((library) => (Object.hasOwn(library, name) && library[name]) || []);
  return definitions.length > 1 ? anyOf(...definitions) : definitions[0];
}
