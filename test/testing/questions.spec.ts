import { Injectable } from '@nestjs/common';
import { McpContext, McpPrompt, McpTool } from 'nestjs-mcp-modules';
import { createMcpTestClient, type McpTestClientOptions } from 'nestjs-mcp-modules/testing';
import { z } from 'zod';
import { ERAS, moduleOf, said } from './support.js';

@Injectable()
class Asker {
  @McpTool()
  async confirm(ctx: McpContext) {
    return { answer: await ctx.confirm('Sure?') };
  }

  @McpTool()
  async form(ctx: McpContext) {
    return { answer: await ctx.elicit({ message: 'Age?', schema: z.object({ age: z.number() }) }) };
  }

  @McpTool()
  async action(ctx: McpContext) {
    const schema = z.object({ action: z.string() });
    return { answer: await ctx.elicit({ message: 'Next?', schema }) };
  }

  @McpTool()
  async url(ctx: McpContext) {
    return { answer: await ctx.elicitUrl({ message: 'Pay', url: 'https://example.com/pay' }) };
  }

  @McpTool()
  async sample(ctx: McpContext) {
    const { text, model } = await ctx.sample({ messages: 'Sum up', maxTokens: 9 });
    return { answer: { text, model } };
  }

  @McpTool()
  async roots(ctx: McpContext) {
    return { answer: await ctx.roots() };
  }

  @McpTool()
  async three(ctx: McpContext) {
    const together = await Promise.all([ctx.confirm('A?'), ctx.confirm('B?')]);
    return [...together, await ctx.confirm('C?')].join();
  }

  @McpPrompt()
  async tone(ctx: McpContext) {
    return (await ctx.confirm('Formal?')) ? 'Dear' : 'Hi';
  }
}

const clientOf = async (options: McpTestClientOptions) =>
  createMcpTestClient(await moduleOf({ providers: [Asker] }), options);

describe.each(ERAS)('questions in %s', (revision) => {
  const accepted = (content: object) => ({ action: 'accept', content });

  it.each([
    ['confirm', true, true],
    ['confirm', false, false],
    ['form', { age: 7 }, accepted({ age: 7 })],
    ['form', accepted({ age: 7 }), accepted({ age: 7 })],
    ['form', false, { action: 'decline' }],
    ['form', 'cancel', { action: 'cancel' }],
    ['form', { action: 'cancel' }, { action: 'cancel' }],
    ['action', { action: 'cancel' }, accepted({ action: 'cancel' })],
    ['url', true, { action: 'accept' }],
    ['sample', 'Short', { text: 'Short', model: 'test' }],
    ['sample', { model: 'm', content: { type: 'text', text: 'Hi' } }, { text: 'Hi', model: 'm' }],
    [
      'roots',
      ['file:///a', { uri: 'file:///b', name: 'B' }],
      [{ uri: 'file:///a' }, { uri: 'file:///b', name: 'B' }],
    ],
  ])('%s takes %j', async (tool, given, answer) => {
    const client = await clientOf({ revision, answers: [given] });
    expect((await client.callTool(tool)).structuredContent).toEqual({ answer });
  });

  it('are kept in order, across calls', async () => {
    const client = await clientOf({ revision, answers: [true, { age: 1 }, true, 'Short', []] });
    for (const tool of ['confirm', 'form', 'url', 'sample', 'roots']) await client.callTool(tool);
    expect(client.questions).toMatchObject([
      { kind: 'confirm', message: 'Sure?' },
      { kind: 'form', message: 'Age?', params: { requestedSchema: { required: ['age'] } } },
      { kind: 'url', message: 'Pay', params: { url: 'https://example.com/pay' } },
      { kind: 'sample', message: 'Sum up', params: { maxTokens: 9 } },
      { kind: 'roots', message: '' },
    ]);
  });

  it('come together and in rounds, and each client has its own copy of the script', async () => {
    const options = { revision, answers: [true, false, true] };
    for (const client of [await clientOf(options), await clientOf(options)]) {
      expect(await client.callTool('three')).toEqual(said('true,false,true'));
    }
  });

  it('are answered by a function, for a prompt too', async () => {
    const client = await clientOf({ revision, answers: async ({ message }) => message !== 'A?' });
    expect(await client.callTool('three')).toEqual(said('false,true,true'));
    expect((await client.getPrompt('tone')).messages).toMatchObject([
      { content: { text: 'Dear' } },
    ]);
  });

  it.each([
    ['three', [true], '"answers" has no answer for question 2, the confirm "B?". It takes true,'],
    ['confirm', ['yes'], `"answers" has 'yes' for question 1, the confirm "Sure?"`],
    ['sample', [true], 'the sample "Sum up". It takes a string'],
    ['roots', [['/tmp']], 'the roots. It takes an array of file:// URIs'],
    ['form', [{ age: 'old' }], 'The last answer was not accepted. age:'],
  ])('of %s fail the call under the script %j', async (tool, answers, message) => {
    const client = await clientOf({ revision, answers });
    await expect(client.callTool(tool)).rejects.toThrow(message);
    expect(await client.listPrompts()).toHaveLength(1);
  });

  it('are not asked of a client that declares none', async () => {
    const client = await clientOf({ revision, capabilities: {}, answers: [true] });
    await expect(client.callTool('confirm')).rejects.toMatchObject({ code: -32021 });
  });
});

it.each([
  ['2025-06-18', 'confirm', true],
  ['2025-03-26', 'roots', []],
] as const)('a client of %s answers %s', async (revision, tool, answer) => {
  const client = await clientOf({ revision, answers: [answer] });
  expect((await client.callTool(tool)).structuredContent).toEqual({ answer });
});
