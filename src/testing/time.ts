/** An RFC 3339 time, or a date for its start in UTC. Nothing else, since `Date` would read it in the local zone. */
export function parseTime(text: string): Date | undefined {
  const day = /^(\d{4}-\d\d-\d\d)(T\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d))?$/.exec(text)?.[1];
  const time = new Date(text);
  if (day === undefined || Number.isNaN(time.getTime())) return undefined;
  // `Date` rolls 30 February over into March.
  return new Date(day).toISOString().startsWith(day) ? time : undefined;
}
