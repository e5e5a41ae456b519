import { Injectable } from '@nestjs/common';
import { Exclude, Expose, Transform, Type } from 'class-transformer';
import * as v from 'class-validator';
import { McpArg, McpArgs, McpPrompt, McpTool } from 'nestjs-mcp-modules';
import { bootError, withApp } from '../support/app.js';
import { callTool, rpc } from '../support/wire.js';
import { Line, Status, type Address } from './dtos.js';
import { dtoBootError, errorOf, imports, listed } from './support.js';

describe('a DTO outside @McpArgs of a tool', () => {
  class User {
    @Expose({ name: 'user_name' }) @v.IsString() name: string;
    @Exclude({ toPlainOnly: true }) @v.IsString() password: string;
    @Exclude({ toClassOnly: true }) @v.IsOptional() @v.IsBoolean() admin?: boolean;
    @Expose() get label(): string {
      return this.name;
    }
    @Transform(({ value }) => value.sku, { toPlainOnly: true }) @Type(() => Line) last?: Line;
  }
  class Query {
    @v.IsInt() page: number;
    @v.IsOptional() @v.IsEnum(Status) status?: Status;
  }
  @Injectable()
  class Tools {
    @McpTool({ output: User })
    save(
      @McpArg('user') user: User,
      @McpArg('lines', { type: [Line], optional: true }) lines?: Line[],
    ) {
      const made = user instanceof User && (lines ?? []).every((each) => each instanceof Line);
      return { user_name: user.name === 'broken' ? 1 : user.name, admin: user.admin ?? !made };
    }

    @McpPrompt()
    browse(@McpArgs() query: Query) {
      return `${query.page + 1} ${query.status}`;
    }
  }
  const setup = { imports, providers: [Tools], mcp: { validateOutput: true } };

  it('serves as one argument and as the output, by @Expose and @Exclude', () =>
    withApp(setup, async ({ url, logs }) => {
      const { inputSchema, outputSchema } = await listed(url, 'save');
      expect(Object.keys(inputSchema.properties.user.properties)).toEqual([
        'user_name',
        'password',
        'last',
      ]);
      expect(outputSchema).toEqual({
        type: 'object',
        properties: {
          user_name: { type: 'string' },
          admin: { type: ['boolean', 'null'] },
          label: { type: 'string' },
          last: {},
        },
        required: ['user_name'],
      });
      const user = { user_name: 'a', password: 'p', admin: true };
      const { result } = await callTool(url, 'save', { user, lines: [{ sku: 'a' }] });
      expect(result.structuredContent).toEqual({ user_name: 'a', admin: false });
      expect(
        await errorOf(url, 'save', { user: { password: 'p' }, lines: [{ sku: 'a', quantity: 0 }] }),
      ).toBe(
        'save.user.user_name: user_name must be a string, save.lines[0].quantity: quantity must not be less than 1',
      );
      expect(await errorOf(url, 'save', { user: { ...user, user_name: 'broken' } })).toBeDefined();
      expect(logs.join()).toContain('result.user_name: must be a string');
    }));

  it("takes a prompt's strings, and completes its enums", () =>
    withApp(setup, async ({ url }) => {
      const got = await rpc(url, 'prompts/get', {
        name: 'browse',
        arguments: { page: '2', status: 'OPEN' },
      });
      expect(got.result.messages[0].content.text).toBe('3 open');
      const ref = { type: 'ref/prompt', name: 'browse' };
      const { result } = await rpc(url, 'completion/complete', {
        ref,
        argument: { name: 'status', value: '' },
      });
      expect(result.completion.values).toEqual(['open', 'shut']);
    }));
});

it('a DTO from `import type` stops the boot, and the message names that cause', async () => {
  @Injectable()
  class Tools {
    @McpTool()
    ship(@McpArgs() address: Address) {
      return address.city;
    }
  }
  class Parcel {
    @v.IsDefined() to: Address;
  }
  expect(await bootError({ imports, providers: [Tools] })).toMatch(/Tools\.ship.*`import type`/);
  expect(await dtoBootError(Parcel)).toMatch(/Parcel\.to: .*`import type`/);
});
