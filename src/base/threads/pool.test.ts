import { expect, onTestFinished, test, vi } from 'vitest';
import { Pool } from './pool.ts';

/** A pool whose jobs run until they are told to finish. A job is named by its caller and a number. */
function scriptedPool() {
  const running = new Map();
  let threads = 0;
  const pool = new Pool(() => {
    const thread = ++threads;
    const run = ({ name }) => new Promise((resolve, reject) => running.set(name, { thread, resolve, reject }));
    return { isAlive: true, run, end() {} };
  });
  const answers = new Map();
  return {
    pool,
    running: () => [...running.keys()],
    threadOf: (name) => running.get(name).thread,
    add: (names, size) => {
      for (const name of names.split(' ')) answers.set(name, pool.run({ name }, name[0], size).catch(String));
    },
    finish: (name, how = 'resolve') => {
      running.get(name)[how]('over');
      running.delete(name);
      return answers.get(name);
    },
  };
}

test("a caller's queue of large jobs takes one thread, and its small job does not wait behind them", () => {
  const { add, running } = scriptedPool();
  add('a1 a2 a3 a4 b1', 'large');
  add('a5 a6', 'medium');
  expect(running()).toEqual(['a1', 'b1', 'a5']);
});

test('however many callers send larger jobs, threads are left for each smaller size', () => {
  const { add, running } = scriptedPool();
  add('a1 b1 c1 d1', 'large');
  add('e1 f1 g1', 'medium');
  add('h1 i1 j1', 'brief');
  expect(running()).toEqual(['a1', 'b1', 'c1', 'e1', 'f1', 'h1', 'i1']);
});

test('a large job does not take the warm thread that brief ones use', async () => {
  const { add, finish, threadOf } = scriptedPool();
  add('a1', 'brief');
  await finish('a1');
  add('b1', 'large');
  add('a2', 'brief');
  expect([threadOf('a2'), threadOf('b1')]).toEqual([1, 2]);
});

test('a free thread goes to the caller who has had least, also after a job that failed', async () => {
  const { pool, add, running, finish } = scriptedPool();
  pool.charge('a', 60_000);
  add('a1 b1 c1 a2 d1', 'large');
  expect(await finish('a1', 'reject')).toBe('over');
  expect(running()).toEqual(['b1', 'c1', 'd1']);
  await finish('b1');
  expect(running()).toEqual(['c1', 'd1', 'a2']);
});

test('quick jobs on a side thread are not held against their caller, and a slow one is', async () => {
  const clock = vi.spyOn(performance, 'now').mockReturnValue(0);
  onTestFinished(() => clock.mockRestore());
  const { pool, add, finish } = scriptedPool();
  add('a1 b1', 'medium');
  clock.mockReturnValue(1);
  await finish('a1');
  clock.mockReturnValue(30);
  await finish('b1');
  expect([pool.spentBy('a'), pool.spentBy('b')]).toEqual([0, 30]);
});
