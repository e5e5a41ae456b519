import { Test, type TestingModule } from '@nestjs/testing';
import { createMcpTestClient, type McpTestClient } from 'nestjs-mcp-modules/testing';
import { AppModule } from '../app.module.js';

describe.each(['2026-07-28', '2025-11-25'] as const)('an order as a resource in %s', (revision) => {
  let module: TestingModule;
  let client: McpTestClient;

  beforeAll(async () => {
    module = await Test.createTestingModule({ imports: [AppModule] }).compile();
    client = await createMcpTestClient(module, { revision });
  });
  afterAll(() => module.close());

  it('has its lines', async () => {
    const { contents } = await client.readResource('orders://by-id/1001');
    expect(contents).toMatchObject([{ mimeType: 'application/json' }]);
    expect(JSON.parse((contents[0] as { text: string }).text)).toMatchObject({
      customer: 'Harbor Coffee',
      placedAt: '2026-01-12T00:00:00.000Z',
      lines: [
        { sku: 'BOX-S', quantity: 8 },
        { sku: 'TAPE', quantity: 2 },
      ],
      totalCents: 19_600,
    });
  });

  it('is not found under an unknown number', async () => {
    const uri = 'orders://by-id/9999';
    await expect(client.readResource(uri)).rejects.toMatchObject({ data: { uri } });
  });

  it('completes its number', async () => {
    const template = { uriTemplate: 'orders://by-id/{id}' };
    expect(await client.complete(template, 'id', '101')).toEqual(['1012', '1011', '1010']);
  });
});
