// A whole list, however long its reader takes and however large its objects are.
import { stringAt, type JsonObject } from '../documents/json.js';
import { ApiError, hasCode } from './api-error.js';
import type { ClusterClient, ListOptions } from './client.js';
import type { ApiResource } from './discovery.js';

const PAGE = 250;
/** Fresh starts in a row that bring nothing new. */
const MOST_RESTARTS = 3;

/**
 * Each object once. A continue token expires after about five minutes; the list then starts again, and passes over
 * what was already given. That needs no memory, since the API server lists in the order of its keys.
 */
export async function* everyObject(
  client: ClusterClient,
  type: ApiResource,
  options: ListOptions = {},
): AsyncGenerator<JsonObject> {
  let { limit = PAGE } = options;
  let last: Buffer | undefined;
  let ordered = true;
  for (let restarts = 0; ;) {
    const given = last;
    try {
      for await (const { items } of client.pages(type, { ...options, limit })) {
        for (const item of items) {
          const key = keyOf(item);
          if (given && key.compare(given) <= 0) continue;
          ordered &&= !last || key.compare(last) > 0;
          [last, restarts] = [key, 0];
          yield item;
        }
      }
      return;
    } catch (error) {
      const tooLarge = error instanceof ApiError && error.reason === 'TooLarge' && limit > 1;
      if (!ordered || !(tooLarge || (hasCode(error, 410) && restarts++ < MOST_RESTARTS))) throw error;
      if (tooLarge) limit = Math.ceil(limit / 16);
    }
  }
}

/** For the types whose objects are few, or are all needed at once. */
export async function allObjects(client: ClusterClient, type: ApiResource): Promise<JsonObject[]> {
  const objects: JsonObject[] = [];
  for await (const object of everyObject(client, type)) objects.push(object);
  return objects;
}

function keyOf(object: JsonObject): Buffer {
  return Buffer.from(['namespace', 'name'].map((field) => stringAt(object, ['metadata', field]) ?? '').join('/'));
}
