const AGGREGATED_DISCOVERY = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList';

/** One row a resource and version: `API_VERSION KIND RESOURCE SCOPE SUBRESOURCE[:KIND[:API_VERSION]]...`. */
export async function resourceTable(plane) {
  const rows = [];
  for (const path of ['/api', '/apis']) {
    const { body } = await plane.request('GET', path, undefined, { headers: { accept: AGGREGATED_DISCOVERY } });
    for (const { metadata, versions } of body.items) {
      for (const { version, resources } of versions) {
        const apiVersion = metadata.name ? `${metadata.name}/${version}` : version;
        rows.push(...resources.map((resource) => rowOf(apiVersion, resource)));
      }
    }
  }
  return rows.join('\n');
}

function rowOf(apiVersion, { resource, scope, responseKind: { kind }, subresources = [] }) {
  const cells = subresources.map(({ subresource, responseKind: carried }) => {
    if (carried.kind === kind) return subresource;
    return [subresource, carried.kind, ...(carried.group ? [`${carried.group}/${carried.version}`] : [])].join(':');
  });
  return [apiVersion, kind, resource, scope, ...cells].join(' ');
}
