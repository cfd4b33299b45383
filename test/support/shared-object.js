/** Stands for a KeptObject: one object in memory, which several replicas read and merge-patch. */
export function sharedObject(initial) {
  const shared = {
    current: initial,
    writes: 0,
    read: () => shared.current,
    isWritable: () => true,
    async write(base, { metadata, ...fields }) {
      if (base !== shared.current) return undefined;
      const merged = Object.entries({ ...base?.metadata?.annotations, ...metadata?.annotations });
      const annotations = Object.fromEntries(merged.filter(([, value]) => value !== null));
      const changed = { ...base, ...fields, metadata: { annotations, resourceVersion: String(++shared.writes) } };
      return (shared.current = JSON.parse(JSON.stringify(changed)));
    },
  };
  return shared;
}
