import test from 'ava';
import { Turns } from '#src/webhook/turns.js';
import { configMap, reviewFor } from '../support/server.js';

const NEVER = 2 ** 30;
const MIB = 2 ** 20;
const block = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

test.serial("slow decisions let timers run between them, and another author's request goes ahead", async (t) => {
  const [turns, order] = [new Turns(), []];
  const decide = async (user) => {
    const body = reviewFor(configMap('c'), { user });
    const turn = turns.take(body, NEVER);
    if (turn !== true) await turn;
    order.push(user);
    if (user === 'slow') {
      setTimeout(() => order.push('probe'));
      block(110);
    }
    turns.leave(body);
  };
  await Promise.all(['slow', 'slow', 'slow', 'slow', 'other'].map(decide));
  t.deepEqual(order.slice(0, 8), ['slow', 'probe', 'slow', 'probe', 'other', 'slow', 'probe', 'slow']);
});

test.serial('the wait behind a slow decision counts towards the deadline, for up to half of it', (t) => {
  const turns = new Turns();
  turns.take(Buffer.alloc(1), NEVER);
  const began = performance.now();
  t.true(turns.deadlineOf(began + 2000, 9000) <= began + 9000);
  t.is(turns.deadlineOf(began + 2000, 1000), began + 2000 + 500);
});

test.serial('a body that needs all the room gets it, though smaller ones would fit', async (t) => {
  const [turns, order] = [new Turns(), []];
  const [first, huge, later] = [MIB, 8 * MIB, MIB].map((size) => Buffer.alloc(size));
  later.write('"username":"another"');
  turns.take(first, NEVER);
  const waits = [huge, later].map(async (body) => {
    await turns.take(body, NEVER);
    order.push(body.length);
    turns.leave(body);
  });
  t.false(await turns.take(Buffer.alloc(MIB), performance.now() + 20));
  t.deepEqual(order, []);
  turns.leave(first);
  await Promise.all(waits);
  t.deepEqual(order, [8 * MIB, MIB]);
});
