// References to container images, read as go-containerregistry reads them.
import { fail, opaque, overload, string } from './overloads.js';
import { Opaque, type HostLibrary } from './values.js';

const IMAGE = 'Image';
const DOCKER_HUB = 'index.docker.io';

interface Reference {
  registry: string;
  repository: string;
  /** A reference has one of the two. A digest takes the place of a tag. */
  tag: string;
  digest: string;
}

function parseReference(text: string): Reference | undefined {
  const [tagged = '', digest, ...excess] = text.split('@', 3);
  if (excess.length > 0 || (digest !== undefined && !/^sha256:[\da-f]{64}$/.test(digest))) return undefined;
  const colon = tagged.lastIndexOf(':');
  const [name, tag] = colon > tagged.lastIndexOf('/') ? [tagged.slice(0, colon), tagged.slice(colon + 1)] : [tagged];
  const [first = '', second] = name.split('/', 2);
  const host = second !== undefined && (/[.:]/.test(first) || first === 'localhost') ? first : '';
  const path = host ? name.slice(host.length + 1) : name;
  const isValid =
    /^[a-z\d_./-]{2,255}$/.test(path) &&
    /^(\[[\da-f:.]+\]|[\w.-]*)(:\d*)?$/i.test(host) &&
    (tag === undefined || /^[\w.-]{1,128}$/.test(tag));
  if (!isValid) return undefined;
  const registry = host === '' || host === 'docker.io' ? DOCKER_HUB : host;
  const repository = registry === DOCKER_HUB && !path.includes('/') ? `library/${path}` : path;
  return { registry, repository, tag: digest ? '' : (tag ?? 'latest'), digest: digest ?? '' };
}

const image = opaque(IMAGE, ({ identity }) => parseReference(identity));

export const images: HostLibrary = {
  image: overload([string], (text) =>
    parseReference(text) ? new Opaque(IMAGE, text) : fail('invalid image reference'),
  ),
  isImage: overload([string], (text) => parseReference(text) !== undefined),
  containsDigest: overload([image], ({ digest }) => digest !== ''),
  registry: overload([image], ({ registry }) => registry),
  repository: overload([image], ({ repository }) => repository),
  identifier: overload([image], ({ tag, digest }) => digest || tag),
  tag: overload([image], ({ tag }) => tag),
  digest: overload([image], ({ digest }) => digest),
};
