import { randomUUID } from 'node:crypto';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { redisProgram, startRedis } from '../../test/support/redis.ts';
import { RedisConnection } from './redis.ts';

const program = await redisProgram();

async function connected(options = [], address = (url) => url) {
  const server = await startRedis(program, options);
  const connection = new RedisConnection(address(server.url));
  onTestFinished(() => Promise.all([connection.close(), server.stop()]));
  const recovers = () => vi.waitFor(async () => expect(await connection.command('PING')).toBe('PONG'), 20_000);
  return { server, connection, recovers };
}

test.each(['localhost:6379', 'http://127.0.0.1', ''])('"%s" is refused as an address, naming the right form', (url) => {
  expect(() => new RedisConnection(url)).toThrow('redis://HOST:PORT');
});

describe.skipIf(!program)('with a real server', () => {
  test('commands fail while the server is down and work again once it is back', async () => {
    const { server, connection, recovers } = await connected();
    await recovers();
    await server.stop();
    await expect(connection.command('PING')).rejects.toThrow(/Redis at 127.0.0.1:\d+ is unavailable/);
    await expect(connection.command('PING')).rejects.toThrow(/unavailable/);
    await server.start();
    await recovers();
  });

  test('a server that stops answering fails the command instead of hanging it', async () => {
    const { server, connection, recovers } = await connected();
    await recovers();
    server.freeze();
    await expect(connection.command('PING')).rejects.toThrow(/unavailable/);
    server.thaw();
    await recovers();
  });

  test('a wrong password is named as the cause and not repeated', async () => {
    const wrong = randomUUID();
    const { connection } = await connected(['--requirepass', randomUUID()], (url) => url.replace('//', `//:${wrong}@`));
    const { message } = await connection.command('PING').catch((error) => error);
    expect(message).toContain('WRONGPASS');
    expect(message).not.toContain(wrong);
  });
});
