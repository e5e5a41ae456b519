import {
  Body,
  Controller,
  DefaultValuePipe,
  Get,
  Param,
  ParseArrayPipe,
  ParseBoolPipe,
  ParseEnumPipe,
  ParseIntPipe,
  ParseUUIDPipe,
  Patch,
  Post,
  Query,
  Req,
  UsePipes,
  ValidationPipe,
} from '@nestjs/common';
import {
  ApiBody,
  ApiParam,
  ApiProperty,
  ApiPropertyOptional,
  ApiQuery,
  PartialType,
} from '@nestjs/swagger';
import { Transform, Type } from 'class-transformer';
import { IsInt, IsOptional, IsPositive, IsString, Matches, ValidateNested } from 'class-validator';
import { McpRoutesModule, type McpRouteOptions } from 'nestjs-mcp-modules/routes';
import { z } from 'zod';
import { ADAPTERS, useApp, withApp } from '../support/app.js';
import { callTool } from '../support/wire.js';
import { outcome, routesApp, toolsAt } from './support.js';

class RangeDto {
  @IsOptional() @Type(() => Number) @IsInt() from?: number;
}

class SearchDto {
  @IsOptional() @IsString({ each: true }) tags?: string[];
  @IsOptional() @ValidateNested() @Type(() => RangeDto) range?: RangeDto;
  @IsOptional() @IsString() tenant?: string;
}

class JsonQueryDto {
  @ApiPropertyOptional({ type: String })
  @IsOptional()
  @Transform(({ value }) => JSON.parse(value))
  filters?: RangeDto;
}

class ItemDto {
  @IsInt() @IsPositive() id!: number;
  @IsString() @Matches(/^(?!admin)/) name!: string;
  @IsOptional() @IsString() note?: string;
  @ApiPropertyOptional({ type: String, nullable: true }) @IsOptional() @IsString() owner?:
    string | null;
  @IsOptional() @IsInt() size?: number = 3;
  @IsOptional() @ValidateNested() @Type(() => RangeDto) range?: RangeDto;
}

class ChangeItemDto extends PartialType(ItemDto) {}

class AlarmDto {
  @IsOptional() @IsInt() volume?: number = 3;
  @ApiPropertyOptional({ nullable: true }) @IsOptional() @IsInt() snooze?: number | null = 5;
}

class DocumentedDto {
  @ApiProperty({ maxLength: 2 }) code!: string;
  @ApiPropertyOptional() anything?: string | number;
}

/** As Swagger's CLI plugin leaves a class that has no decorator. */
class CompiledDto {
  static _OPENAPI_METADATA_FACTORY() {
    return {
      title: { required: true, type: () => String, description: 'Its title' },
      pages: { required: false, type: () => Number },
    };
  }
}

class TreeDto {
  @IsString() label!: string;
  @IsOptional() @ValidateNested({ each: true }) @Type(() => TreeDto) children?: TreeDto[];
}

const pet = z.object({ name: z.string(), age: z.number().optional() });
class ZodPipe {
  constructor(private readonly schema: z.ZodType) {}
  transform(value: unknown, { type }) {
    return type === 'body' ? this.schema.parse(value) : value;
  }
}
class PetDto {
  static schema = pet;
}

enum Colour {
  Red = 'red',
  Blue = 'blue',
}

@Controller()
class AppController {
  @Get('piped/:id')
  piped(
    @Param('id', ParseUUIDPipe) id: string,
    @Query('limit', new DefaultValuePipe(10), ParseIntPipe) limit: number,
    @Query('all', ParseBoolPipe) all: boolean,
    @Query('colour', new ParseEnumPipe(Colour, { optional: true })) colour: string,
    @Query('ids', new ParseArrayPipe({ items: Number, optional: true })) ids: number[],
    @Query('any') any: any,
  ) {
    return { id, limit, all, colour, ids, any };
  }

  @Get('words')
  words(@Query('words', ParseArrayPipe) words: string[]) {
    return words;
  }

  @Get('documented/:kind')
  @ApiParam({ name: 'kind', enum: ['a', 'b'], description: 'Which kind' })
  @ApiQuery({ name: 'page[size]', type: Number, required: false, example: 5 })
  @ApiQuery({ name: 'tags', type: String, isArray: true })
  documented(@Req() { params, query }: any) {
    return { params, query };
  }

  @Post('described')
  @ApiBody({
    schema: {
      type: 'object',
      properties: { a: { type: 'string', nullable: true }, b: { $ref: '#/components/schemas/B' } },
    },
  })
  described(@Body() body: any) {
    return body;
  }

  @Get('search') search(@Query() query: SearchDto) {
    return { ...query };
  }
  @Get('json') json(@Query(new ValidationPipe({ transform: true })) query: JsonQueryDto) {
    return query;
  }
  @Post('items') create(@Body(new ValidationPipe({ transform: true })) item: ItemDto) {
    return item;
  }
  @Patch('items/:id') change(
    @Param('id') id: string,
    @Query('id') other: string,
    @Body() body: ChangeItemDto,
  ) {
    return { id, other, body };
  }
  @Patch('alarm') alarm(@Body() body: AlarmDto) {
    return body;
  }
  @Post('loose') loose(@Body() body: DocumentedDto) {
    return body;
  }
  @Post('compiled') compiled(@Body() _body: CompiledDto) {}
  @Post('tree') tree(@Body() tree: TreeDto) {
    return tree;
  }
  @Post('many') many(@Body(new ParseArrayPipe({ items: RangeDto })) ranges: RangeDto[]) {
    return ranges;
  }
  @Post('open') open(@Query() query: any, @Body() body: any) {
    return { query, body };
  }
  @Post('pets/:owner') @UsePipes(new ZodPipe(pet)) byPipe(
    @Param('owner') owner: string,
    @Body() body: any,
  ) {
    return { owner, body };
  }
  @Post('pets') byClass(@Body() _body: PetDto) {}
  @Post('keyed') keyed(@Body('count') count: number) {
    return { count };
  }
}

describe.each(ADAPTERS)("the arguments of a route's tool, on %s", (adapter) => {
  const app = useApp(routesApp([AppController], { adapter }));
  const schemaOf = async (method: string) => (await toolsAt(app.url))[`app_${method}`].inputSchema;
  const call = (method: string, args: object) => outcome(app.url, `app_${method}`, args);
  const id = '0b9c3f0e-5f0a-4c8e-9d51-3f1f6f1f0a11';

  it('are read from pipes, and coerced', async () => {
    expect(await schemaOf('piped')).toEqual({
      type: 'object',
      properties: {
        id: { type: 'string', format: 'uuid' },
        limit: { type: 'integer', default: 10 },
        all: { type: 'boolean' },
        colour: { type: 'string', enum: ['red', 'blue'] },
        ids: { type: 'array', items: { type: 'number' } },
        any: { type: 'string' },
      },
      required: ['id', 'all'],
    });
    expect(
      await call('piped', { id, all: 'FALSE', limit: null, colour: 'RED', ids: '[1,2]', any: 7 }),
    ).toEqual({
      id,
      limit: 10,
      all: false,
      colour: 'red',
      ids: [1, 2],
      any: '7',
    });
  });

  it('are read from Swagger, whose word refuses nothing', async () => {
    expect(await schemaOf('documented')).toEqual({
      type: 'object',
      properties: {
        kind: { type: 'string', enum: ['a', 'b'], description: 'Which kind' },
        'page[size]': { type: 'number', examples: [5] },
        tags: { type: 'array', items: { type: 'string' } },
      },
      required: ['kind', 'tags'],
    });
    expect(await call('documented', { kind: 'c', 'page[size]': 2 })).toEqual({
      params: { kind: 'c' },
      query: { 'page[size]': '2' },
    });
    expect((await schemaOf('described')).properties).toEqual({
      a: { anyOf: [{ type: 'string' }, { type: 'null' }] },
      b: {},
    });
    expect(await schemaOf('loose')).toMatchObject({
      properties: { code: { type: 'string' }, anything: {} },
      required: ['code'],
    });
    expect(await call('loose', { code: 'too long', anything: [1] })).toEqual({
      code: 'too long',
      anything: [1],
    });
    expect(await schemaOf('compiled')).toEqual({
      type: 'object',
      properties: {
        title: { type: 'string', description: 'Its title' },
        pages: { type: 'number' },
      },
      required: ['title'],
    });
  });

  it('are read from a DTO, in the portable form', async () => {
    expect(await schemaOf('create')).toEqual({
      type: 'object',
      properties: {
        id: { type: 'integer', minimum: 1 },
        name: { type: 'string', description: 'Must match /^(?!admin)/.' },
        note: { type: 'string' },
        owner: { anyOf: [{ type: 'string' }, { type: 'null' }] },
        size: { type: 'integer', default: 3 },
        range: { type: 'object', properties: { from: { type: 'integer' } } },
      },
      required: ['id', 'name'],
    });
    expect(await call('create', { id: '1', name: 'a', note: null, size: null })).toEqual({
      id: 1,
      name: 'a',
      note: null,
      size: 3,
    });
    expect(await call('create', { id: 1, name: 'admin' })).toMatch(
      /^error: 400 Bad Request: name must match/,
    );
  });

  it('clear a field that has a default only if it is declared nullable', async () => {
    expect(await call('alarm', { volume: null, snooze: null })).toEqual({ snooze: null });
  });

  it('are read from Zod', async () => {
    expect(await schemaOf('by_pipe')).toEqual({
      type: 'object',
      properties: { owner: { type: 'string' }, name: { type: 'string' }, age: { type: 'number' } },
      required: ['owner', 'name'],
    });
    expect(await call('by_pipe', { owner: 'o', name: 'Rex', age: '2' })).toEqual({
      owner: 'o',
      body: { name: 'Rex', age: 2 },
    });
    expect((await schemaOf('by_class')).required).toEqual(['name']);
  });

  it('may be recursive, an array, or one key of the body', async () => {
    const tree = { label: 'a', children: [{ label: 'b', children: [{ label: 'c' }] }] };
    expect((await schemaOf('tree')).properties.children.items).toEqual({ $ref: '#/$defs/TreeDto' });
    expect(await call('tree', tree)).toEqual(tree);
    expect(await schemaOf('many')).toMatchObject({
      properties: { body: { type: 'array', items: { type: 'object' } } },
      required: ['body'],
    });
    expect(await call('many', { body: [{ from: '1' }] })).toEqual([{ from: 1 }]);
    expect(await call('keyed', { count: '2' })).toEqual({ count: 2 });
  });

  it('keep a clashing name for the path', async () => {
    expect(Object.keys((await schemaOf('change')).properties).slice(0, 3)).toEqual([
      'id',
      'query_id',
      'body_id',
    ]);
    expect(await call('change', { id: 'a', query_id: 'b', body_id: 3 })).toEqual({
      id: 'a',
      other: 'b',
      body: { id: 3 },
    });
    expect(await call('change', {})).toBe('error: app_change.id: is required');
  });

  it('are open objects where the fields cannot be known, with a warning', async () => {
    expect(Object.keys((await schemaOf('open')).properties)).toEqual(['query', 'body']);
    expect(await call('open', { query: { a: 1 }, body: '{"b":[2]}' })).toEqual({
      query: { a: '1' },
      body: { b: [2] },
    });
    expect(app.logs.filter((line) => line.includes('cannot be known'))).toEqual([
      expect.stringContaining('AppController.open: the fields of its query'),
      expect.stringContaining('AppController.open: the fields of its body'),
    ]);
  });

  it('are never sent if they are unknown, and the model is told', async () => {
    const { result } = await callTool(app.url, 'app_change', {
      id: 'a',
      role: 'admin',
      range: { from: 1, to: 2 },
    });
    expect(result.structuredContent.body).toEqual({ range: { from: 1 } });
    expect(result.content.at(-1).text).toBe(
      'These arguments are not known, and were ignored: role, range.to.',
    );
    expect(await call('change', { id: 'a', Note: 'x' })).toBe(
      'error: app_change.Note: is not a known name; use "note"',
    );
  });

  it('go into a query in the form that the app reads', async () => {
    expect(await call('search', { tags: ['a,b', '&c'] })).toEqual({ tags: ['a,b', '&c'] });
    expect(await call('search', { tags: [], range: { from: 1 } })).toEqual({ range: '{"from":1}' });
    expect(await call('json', { filters: { from: 1 } })).toEqual({ filters: { from: 1 } });
    expect(await call('json', { filters: '{"from":1}' })).toEqual({ filters: { from: 1 } });
    expect(await call('words', { words: ['one'] })).toEqual(['one']);
    expect(await call('words', { words: ['a,b'] })).toMatch(
      /^error: app_words.words: cannot be written in a query/,
    );
    expect(await call('search', { tenant: 'x'.repeat(20_000) })).toMatch(
      /^error: The arguments make a URL of more than/,
    );
  });
});

const extended = (app) => app.set('query parser', 'extended');

it('writes brackets for a parser that reads them', () =>
  withApp(routesApp([AppController], { configure: extended }), async ({ url }) => {
    expect(await outcome(url, 'app_search', { tags: ['a'], range: { from: 1 } })).toEqual({
      tags: ['a'],
      range: { from: '1' },
    });
    expect((await outcome(url, 'app_documented', { kind: 'a', 'page[size]': 2 })).query).toEqual({
      page: { size: '2' },
    });
  }));

it('says that a DTO needs the validation module', () => {
  const imports = [McpRoutesModule.forRoot({ include: [AppController] })];
  return withApp({ imports, controllers: [AppController] }, async ({ url, logs }) => {
    expect(await outcome(url, 'app_create', { body: { id: 1, name: 'a' } })).toEqual({
      id: 1,
      name: 'a',
      size: 3,
    });
    expect(logs).toContainEqual(
      expect.stringMatching(/AppController.create: .*import McpValidationModule/),
    );
  });
});

describe('`omit` and `fixed`', () => {
  const using = (
    method: string,
    options: McpRouteOptions,
    use: (call, names: string[], logs: string[]) => Promise<void>,
  ) =>
    withApp(
      routesApp([AppController], {
        configure: extended,
        routes: { configure: (route) => route.method === method && options },
      }),
      async ({ url, logs }) => {
        const name = `app_${method}`;
        const names = Object.keys((await toolsAt(url))[name].inputSchema.properties);
        await use((args, headers) => outcome(url, name, args, { headers }), names, logs);
      },
    );
  const tenantOf = (ctx) => ctx.request.headers['x-tenant'];

  it('hide an argument, which the model then cannot set', () =>
    using(
      'change',
      { omit: ['owner', 'query_id'], fixed: { note: 'by MCP' } },
      async (call, names) => {
        expect(names).toEqual(['id', 'body_id', 'name', 'size', 'range']);
        expect(await call({ id: 'a', query_id: 'b', owner: 'me', note: 'mine' })).toEqual({
          id: 'a',
          body: { note: 'by MCP' },
        });
      },
    ));

  it('cover each field of a clashing name', () =>
    using('change', { fixed: { id: 'me' } }, async (call) => {
      expect(await call({ id: 'you', body_id: 2 })).toEqual({
        id: 'me',
        other: 'me',
        body: { id: 'me' },
      });
    }));

  it('reach into open objects, by any spelling that the parser has', () =>
    using('open', { omit: ['role'], fixed: { tenant: tenantOf } }, async (call) => {
      const sent = JSON.parse('{"role":"admin","tenant":"b","a":"1","__proto__":{"role":"admin"}}');
      const kept = { tenant: 'a', a: '1' };
      const send = (args) => call(args, { 'x-tenant': 'a' });
      expect(await send({ query: sent, body: sent })).toEqual({ query: kept, body: kept });
      for (const key of ['tenant[]', 'tenant[0]', '[role]', 'role[]']) {
        expect(await send({ query: { [key]: 'b' } })).toContain('cannot be written in a query');
      }
      const crowd = Object.fromEntries(
        Array.from({ length: 1001 }, (_, index) => [`k${index}`, 1]),
      );
      expect(await send({ query: crowd })).toContain('cannot be written in a query');
      expect(await send({ body: [{ role: 'admin' }] })).toBe(
        'error: app_open.body: must be an object',
      );
    }));

  it('send nothing if a function gives no value', () =>
    using('search', { fixed: { tenant: tenantOf } }, async (call, _names, logs) => {
      expect(await call({})).toMatch(/^error: Internal error/);
      expect(logs.join()).toContain('"fixed" gave no value for "tenant"');
    }));

  it('take one function for all values, whose keys `omit` hides', () =>
    using(
      'create',
      { omit: ['name'], fixed: (ctx) => ({ name: tenantOf(ctx), note: 'n' }) },
      async (call, names) => {
        expect(names).not.toContain('name');
        expect(await call({ id: 1, name: 'b', note: 'mine' }, { 'x-tenant': 'a' })).toMatchObject({
          name: 'a',
          note: 'n',
        });
      },
    ));
});
