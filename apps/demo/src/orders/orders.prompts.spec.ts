import { Test, type TestingModule } from '@nestjs/testing';
import { createMcpTestClient, type McpTestClient } from 'nestjs-mcp-modules/testing';
import { AppModule } from '../app.module.js';

describe.each(['2026-07-28', '2025-11-25'] as const)('the status email in %s', (revision) => {
  let module: TestingModule;
  let client: McpTestClient;

  beforeAll(async () => {
    module = await Test.createTestingModule({ imports: [AppModule] }).compile();
    client = await createMcpTestClient(module, { revision });
  });
  afterAll(() => module.close());

  const prompt = 'draft_status_email';

  it("lists the customer's orders", async () => {
    const { messages } = await client.getPrompt(prompt, { customer: 'Summit Cycles' });
    const text = [
      'Write a short, friendly email that tells Summit Cycles where these orders stand:',
      '- Order 1008: delivered',
      '- Order 1004: refunded',
    ].join('\n');
    expect(messages).toEqual([{ role: 'user', content: { type: 'text', text } }]);
  });

  it('is refused for a part of a name', async () => {
    await expect(client.getPrompt(prompt, { customer: 'H' })).rejects.toThrow(
      'No customer has that name',
    );
  });

  it.each([
    ['customer', 'il', ['Hillside Nursery', 'Kiln Ceramics']],
    ['tone', 'fo', ['formal']],
  ])('completes %s from "%s"', async (argument, typed, values) => {
    expect(await client.complete({ prompt }, argument, typed)).toEqual(values);
  });
});
