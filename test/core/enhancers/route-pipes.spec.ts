import * as common from '@nestjs/common';
import {
  BadRequestException,
  Body,
  Controller,
  DefaultValuePipe,
  ForbiddenException,
  Get,
  Inject,
  Injectable,
  Param,
  ParseIntPipe,
  ParseUUIDPipe,
  Patch,
  Post,
  Query,
  Scope,
  UsePipes,
  ValidationPipe,
} from '@nestjs/common';
import { APP_PIPE, REQUEST } from '@nestjs/core';
import { ApiProperty } from '@nestjs/swagger';
import { Expose, Transform } from 'class-transformer';
import { IsBoolean, IsInt, IsObject, IsOptional, IsString, MinLength } from 'class-validator';
import { McpArg, McpArgs, McpResourceTemplate, McpTool } from 'nestjs-mcp-modules';
import { McpValidationModule } from 'nestjs-mcp-modules/validation';
import { z } from 'zod';
import { ADAPTERS, bootError, useApp, withApp } from '../../support/app.js';
import { rpc } from '../../support/wire.js';
import { as, dataOf, refusalOf, rest } from './helpers.js';

declare const NEST_MAJOR: number;

const imports = [McpValidationModule.forRoot()];
const UUID = '3f2b8c1e-9d4a-4b6f-8a7c-1e2d3c4b5a69';
let runs = 0;
beforeEach(() => void (runs = 0));
const ran = <T>(value: T) => (runs++, value);

const schemaOf = async (url: string, tool: string) =>
  (await rpc(url, 'tools/list')).result.tools.find(({ name }) => name === tool).inputSchema;

class NoteDto {
  @IsString() text!: string;
  @IsOptional() @MinLength(8, { groups: ['strict'], message: '$value is too short' }) code?: string;
  @IsOptional() @Transform(({ value }) => value && value * 100) @IsInt() price?: number;
}

class MemberDto extends NoteDto {
  @ApiProperty({ required: false }) isAdmin?: boolean;
}

describe.each(ADAPTERS)("a route's own pipes on %s", (adapter) => {
  @Injectable({ scope: Scope.REQUEST })
  class OwnOnlyPipe {
    constructor(@Inject(REQUEST) private readonly request) {}
    transform(id: string) {
      if (id !== this.request.headers['x-user']) throw new ForbiddenException('not yours');
      return id;
    }
  }
  const noSecretsInPaths = {
    transform(value, { type, data }) {
      if (type === 'param' && value === 'secret') throw new BadRequestException(`bad ${data}`);
      return value;
    },
  };
  const seen: unknown[] = [];
  const recording = {
    transform: (value, metadata) => (seen.push([value, { ...metadata }]), value),
  };

  @Controller()
  class Routes {
    @Get('users/:id')
    @McpTool()
    @McpResourceTemplate({ uriTemplate: 'app://users/{id}' })
    user(@Param('id', OwnOnlyPipe) @McpArg('id') id: string) {
      return ran({ id });
    }
    @Get('orders/:id')
    @McpTool()
    order(@Param('id', ParseUUIDPipe) @McpArg('orderId') id: string) {
      return ran({ id });
    }
    @Get('files/:name')
    @McpTool()
    @UsePipes(noSecretsInPaths)
    file(@Param('name') @McpArg('file') name: string) {
      return ran({ name });
    }
    @Get('pages')
    @McpTool()
    pages(
      @Query('limit', new DefaultValuePipe(10), ParseIntPipe)
      @McpArg('limit', { optional: true })
      limit: number,
      @Query('size', ParseIntPipe) @McpArg('size', { default: 3 }) size: number,
    ) {
      return { limit, size };
    }
    @Post('echo/:id')
    @McpTool()
    @UsePipes(recording)
    echo(
      @Param('id') @McpArg('orderId') id: number,
      @Query('all') @McpArg('all') all: boolean,
      @Body('count') @McpArg('count') count: number,
    ) {
      return { id, all, count };
    }
  }
  const app = useApp({ adapter, controllers: [Routes] });

  it("refuse another user's id, in words for the model", async () => {
    expect((await rest(`${app.origin}/users/bob`, as('ann'))).status).toBe(403);
    expect(await refusalOf(app.url, 'user', { id: 'bob' }, as('ann'))).toBe('Forbidden: not yours');
    const read = await rpc(app.url, 'resources/read', { uri: 'app://users/bob' }, as('ann'));
    expect(read.error).toEqual({ code: -32010, message: 'Forbidden: not yours' });
    expect(runs).toBe(0);
    expect(await dataOf(app.url, 'user', { id: 'ann' }, as('ann'))).toEqual({ id: 'ann' });
  });
  it('refuse what does not parse, and the refusal names the argument', async () => {
    const { status, body } = await rest(`${app.origin}/orders/7`);
    expect(status).toBe(400);
    expect(await refusalOf(app.url, 'order', { orderId: '7' })).toBe(`orderId: ${body.message}`);
    expect(runs).toBe(0);
    expect(await dataOf(app.url, 'order', { orderId: UUID })).toEqual({ id: UUID });
  });
  it("are told the route's type and name of the value", async () => {
    expect((await rest(`${app.origin}/files/secret`)).status).toBe(400);
    expect(await refusalOf(app.url, 'file', { file: 'secret' })).toBe('file: bad name');
    expect(runs).toBe(0);
  });
  it('never get an empty path value, which no URL has', async () => {
    expect(await refusalOf(app.url, 'file', { file: '' })).toBe('file.file: must not be empty');
    expect(runs).toBe(0);
  });
  it("supply defaults, and take an argument's default as if it was sent", async () => {
    expect(await dataOf(app.url, 'pages')).toEqual({ limit: 10, size: 3 });
    expect(await dataOf(app.url, 'pages', { limit: null, size: '4' })).toEqual({
      limit: 10,
      size: 4,
    });
    expect(await refusalOf(app.url, 'pages', { limit: 1.5 })).toMatch(/^limit: .*numeric/);
  });
  it('get the values and the metadata that REST gives them', async () => {
    const byName = () =>
      Object.fromEntries(seen.splice(0).map((each: any) => [each[1].data, each]));
    await rest(`${app.origin}/echo/7?all=true`, { body: { count: 2 } });
    const overRest = byName();
    expect(overRest.id[0]).toBe('7');
    const data = await dataOf(app.url, 'echo', { orderId: 7, all: true, count: '2' });
    expect(byName()).toEqual(overRest);
    expect(data).toEqual({ id: 7, all: true, count: 2 });
  });
});

(NEST_MAJOR >= 12 ? describe : describe.skip).each(ADAPTERS)(
  "a decorator's schema on %s",
  (adapter) => {
    it('is enforced, and describes a parameter whose type says nothing', async () => {
      const schema = z.object({ quantity: z.number().max(5) });
      @Controller()
      class Routes {
        @Post('loose')
        @McpTool()
        loose(@Body({ schema }) @McpArgs(z.object({ quantity: z.number() })) body: object) {
          return ran(body);
        }
        @Post('plain')
        @McpTool()
        plain(@Body({ schema }) @McpArgs() body: object) {
          return ran(body);
        }
      }
      const configure = (app) => app.useGlobalPipes(new common.StandardSchemaValidationPipe());
      await withApp({ adapter, controllers: [Routes], configure }, async ({ url, origin }) => {
        expect((await rest(`${origin}/loose`, { body: { quantity: 9 } })).status).toBe(400);
        expect(await refusalOf(url, 'loose', { quantity: 9 })).toMatch(/quantity.*5/);
        expect(runs).toBe(0);
        expect((await schemaOf(url, 'plain')).properties.quantity.maximum).toBe(5);
        expect(await dataOf(url, 'plain', { quantity: 2 })).toEqual({ quantity: 2 });
      });
    });
  },
);

describe.each(ADAPTERS)("a ValidationPipe's options on %s", (adapter) => {
  @Controller('notes')
  class Notes {
    @Post()
    @McpTool()
    create(@Body() @McpArgs() note: MemberDto) {
      return ran({ ...note, isInstance: note instanceof NoteDto });
    }
    @Post('strict')
    @McpTool()
    @UsePipes(new ValidationPipe({ groups: ['strict'] }))
    strict(@Body() @McpArgs() note: NoteDto) {
      return ran(note);
    }
    @Patch(':id')
    @McpTool()
    update(@Param('id', ParseIntPipe) @McpArg('id') id: number, @Body() @McpArgs() note: NoteDto) {
      return ran({ id, note, isInstance: note instanceof NoteDto });
    }
  }
  const setup = (pipe: object, mcp = {}) => ({
    adapter,
    imports,
    mcp,
    controllers: [Notes],
    providers: [{ provide: APP_PIPE, useValue: pipe }],
  });
  const sent = { text: 'hi', isAdmin: true };

  it.each([true, false])(
    'strip and do not list what has no rule, with transform: %s',
    (transform) =>
      withApp(
        setup(new ValidationPipe({ whitelist: true, transform })),
        async ({ url, origin }) => {
          expect((await rest(`${origin}/notes`, { body: sent })).body).not.toHaveProperty(
            'isAdmin',
          );
          expect(await dataOf(url, 'create', { ...sent, price: 2 })).toEqual({
            text: 'hi',
            price: 200,
            isInstance: true,
          });
          expect(Object.keys((await schemaOf(url, 'create')).properties)).toEqual([
            'text',
            'code',
            'price',
          ]);
        },
      ),
  );
  it('refuse what forbidNonWhitelisted refuses', () => {
    const pipe = new ValidationPipe({ whitelist: true, forbidNonWhitelisted: true });
    return withApp(setup(pipe), async ({ url, origin }) => {
      for (const extra of ['isAdmin', 'unheardOf']) {
        const body = { text: 'hi', [extra]: true };
        expect((await rest(`${origin}/notes/7`, { method: 'PATCH', body })).status).toBe(400);
        expect(await refusalOf(url, 'update', { id: 7, ...body })).toContain(extra);
      }
      expect(runs).toBe(0);
      // The path's value is no part of the body.
      expect((await dataOf(url, 'update', { id: 7, text: 'hi' })).id).toBe(7);
    });
  });
  it("refuse by a method's groups, with no rejected value in the message", () =>
    withApp(setup(new ValidationPipe({ groups: ['other'] })), async ({ url, origin }) => {
      const body = { text: 'hi', code: 'hunter2' };
      expect((await rest(`${origin}/notes/strict`, { body })).status).toBe(400);
      const refusal = await refusalOf(url, 'strict', body);
      expect(refusal).toContain('too short');
      expect(refusal).not.toContain('hunter2');
      expect(runs).toBe(0);
      expect((await dataOf(url, 'create', body)).code).toBe('hunter2');
    }));
  it('keep undeclared keys from the method, though the route lets them through', () =>
    withApp(setup(new ValidationPipe({ transform: true })), async ({ url }) => {
      expect(await dataOf(url, 'create', { text: 'hi', role: 'admin' })).not.toHaveProperty('role');
    }));
  it('do not hold if skipGlobal names the pipe', () => {
    const pipe = new ValidationPipe({ whitelist: true });
    return withApp(setup(pipe, { skipGlobal: [pipe] }), async ({ url }) => {
      expect((await dataOf(url, 'create', sent)).isAdmin).toBe(true);
    });
  });
  it('hold for a PATCH, whose arguments are flat', () =>
    withApp(
      setup(new ValidationPipe({ whitelist: true, transform: true })),
      async ({ url, origin }) => {
        const schema = await schemaOf(url, 'update');
        expect(Object.keys(schema.properties).sort()).toEqual(['code', 'id', 'price', 'text']);
        expect(schema.required.sort()).toEqual(['id', 'text']);
        const body = { ...sent, price: 2 };
        const overRest = await rest(`${origin}/notes/7`, { method: 'PATCH', body });
        expect(overRest.body).toEqual({
          id: 7,
          note: { text: 'hi', price: 200 },
          isInstance: true,
        });
        expect(await dataOf(url, 'update', { id: '7', ...body })).toEqual(overRest.body);
        expect(await refusalOf(url, 'update', { text: 1.5 })).toMatch(/update.text: .*update.id: /);
        expect(await refusalOf(url, 'update', { id: 7, ID: 8, text: 'hi' })).toContain('use "id"');
      },
    ));
});

describe('@McpArgs beside other arguments', () => {
  it('stops the boot on a name that two of them have, with the way out', async () => {
    @Controller()
    class Notes {
      @Patch(':text')
      @McpTool()
      update(@Param('text') @McpArg('text') _text: string, @Body() @McpArgs() _note: NoteDto) {}
    }
    expect(await bootError({ imports, controllers: [Notes] })).toMatch(
      /Notes.update: Two arguments are named "text".*another name with @McpArg/,
    );
  });
  it('takes a query and a body, and an argument that the route lacks', async () => {
    class PageDto {
      @IsString() cursor!: string;
    }
    @Controller()
    class Notes {
      @Post()
      @McpTool()
      search(
        @Query() @McpArgs() page: PageDto,
        @Body() @McpArgs() note: NoteDto,
        @McpArg('dryRun') dryRun: boolean,
      ) {
        return { page, note, dryRun };
      }
    }
    const configure = (app) =>
      app.useGlobalPipes(new ValidationPipe({ whitelist: true, forbidNonWhitelisted: true }));
    await withApp({ imports, controllers: [Notes], configure }, async ({ url }) => {
      expect(await dataOf(url, 'search', { cursor: 'c', text: 'hi', dryRun: true })).toEqual({
        page: { cursor: 'c' },
        note: { text: 'hi' },
        dryRun: true,
      });
    });
  });
});

describe('a ValidationPipe of an unusual kind', () => {
  const served = (Dto, pipes: object[], use: (url: string, origin: string) => Promise<void>) => {
    @Controller()
    class Routes {
      @Post() @McpTool() body(@Body(...(pipes as [])) @McpArgs() dto: object) {
        return dto;
      }
      @Get() @McpTool() query(@Query(...(pipes as [])) @McpArgs() dto: object) {
        return dto;
      }
    }
    for (const name of ['body', 'query']) {
      Reflect.defineMetadata('design:paramtypes', [Dto], Routes.prototype, name);
    }
    return withApp({ imports, controllers: [Routes] }, ({ url, origin }) => use(url, origin));
  };

  it('resets what it does not expose, though another has transformed the value', () => {
    class Account {
      @Expose() @IsString() name!: string;
      @IsBoolean() isAdmin: boolean = false;
    }
    const transformOptions = { excludeExtraneousValues: true };
    const pipes = [
      new ValidationPipe({ whitelist: true }),
      new ValidationPipe({ transform: true, transformOptions }),
    ];
    return served(Account, pipes, async (url, origin) => {
      const body = { name: 'ann', isAdmin: true };
      expect((await rest(origin, { body })).body).toEqual({ name: 'ann', isAdmin: false });
      expect(await dataOf(url, 'body', body)).toEqual({ name: 'ann', isAdmin: false });
    });
  });
  it('gets no more keys than it can go through in a moment, declared or not', () => {
    class Labelled {
      @IsOptional() @IsObject({ each: true }) labels?: object[];
    }
    const keys = (length: number) =>
      Object.fromEntries(Array.from({ length }, (_, n) => [`k${n}`, n]));
    const pipes = [{ transform: ran }, new ValidationPipe({ whitelist: true })];
    return served(Labelled, pipes, async (url) => {
      for (const args of [keys(10_001), { labels: [keys(7100), keys(7100)] }]) {
        expect(await refusalOf(url, 'body', args)).toMatch(/^body: has too many keys: .*10000/);
      }
      expect(runs).toBe(0);
      const labels = Array.from({ length: 11_000 }, () => keys(1));
      expect(await dataOf(url, 'body', { labels, ...keys(1000) })).toEqual({ labels });
    });
  });

  it('gets an object with as many keys as the refusal names, inside another', () => {
    class Labelled {
      @IsObject() labels!: object;
    }
    const labels = Object.fromEntries(Array.from({ length: 10_000 }, (_, n) => [`k${n}`, n]));
    return served(Labelled, [{ transform: ran }], async (url) => {
      expect(await dataOf(url, 'body', { labels })).toEqual({ labels });
      expect(await refusalOf(url, 'body', { labels: { ...labels, more: 1 } })).toContain('10000');
    });
  });

  it('may have private fields', () => {
    class Counting extends ValidationPipe {
      #runs = 0;
      transform(value, metadata) {
        return super.transform(value, { ...metadata, data: String(this.#runs++) });
      }
    }
    return served(MemberDto, [new Counting({ whitelist: true })], async (url) => {
      expect(await dataOf(url, 'body', { text: 'hi', price: 2, isAdmin: true })).toEqual({
        text: 'hi',
        price: 200,
      });
    });
  });
  it.each([true, false])(
    "does not turn a query's false into true, with transform: %s",
    (transform) => {
      class Deletion {
        @IsBoolean() force!: boolean;
      }
      const pipe = new ValidationPipe({
        transform,
        transformOptions: { enableImplicitConversion: true },
      });
      return served(Deletion, [pipe], async (url) => {
        expect(await dataOf(url, 'query', { force: false })).toEqual({ force: false });
        expect(await dataOf(url, 'query', { force: true })).toEqual({ force: true });
      });
    },
  );
});
