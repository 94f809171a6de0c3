import { describe, expect, it } from 'vitest';
import { textOf, wrapScripted } from './support/wrapped.ts';

const ruleOf = ({ error }) => error?.data.rule;
const hidden = { name: 'hidden', description: 'Not allowed.', inputSchema: { type: 'object' } };

describe('messages in a shape that policy cannot judge', () => {
  it('refuses a known method in another spelling, and passes an unknown one', async () => {
    const session = await wrapScripted({}, { server: { tools: ['allowed'] } });
    for (const method of ['Tools/Call', ' tools/call\n', 'toolſ/call', '/tools/call/', 'tools/call\0', 'TOOLS/LIST'])
      expect(ruleOf(await session.request(method, { name: 'hidden' })), method).toBe('malformed-message');
    expect(session.upstream.receivedText()).not.toContain('hidden');
    expect(textOf(await session.request('vendor/Tools/Call', {}))).toBe('ok');
  });

  it('refuses a name or arguments of the wrong type, and passes the ways of writing no arguments', async () => {
    const session = await wrapScripted();
    for (const params of [{ name: ['t'] }, { name: 't', arguments: ['a'] }, { name: 't', arguments: '{"a":1}' }])
      expect(ruleOf(await session.request('tools/call', params))).toBe('malformed-message');
    for (const none of [undefined, null, [], {}])
      expect(textOf(await session.request('tools/call', { name: 't', arguments: none }))).toBe('ok');
  });

  it('refuses a listing that would slip past the namespace and the pins, and passes an empty one', async () => {
    const session = await wrapScripted({}, { server: { tools: ['allowed'] } });
    const listing = (result) => {
      session.upstream.script({ replies: { 'tools/list': { result } } });
      return session.request('tools/list');
    };
    for (const result of [{ tools: { 0: hidden } }, { tools: [], Tools: [hidden] }, [hidden]])
      expect(ruleOf(await listing(result))).toBe('malformed-message');
    expect((await listing({ tools: null })).result).toEqual({ tools: null });
  });
});
