import { Controller, Get, Injectable, Param } from '@nestjs/common';
import { IsInt, IsString } from 'class-validator';
import { McpArg, McpArgs, McpResourceTemplate, McpTool } from 'nestjs-mcp-modules';
import { z } from 'zod';
import { outcome, routesApp } from '../../routes/support.js';
import { useApp, withApp } from '../../support/app.js';
import { LEGACY, post, rpc } from '../../support/wire.js';

class Parcel {
  @IsInt() id: number;
  @IsString() zip: string;
}

const WRITTEN = {
  type: 'object',
  properties: {
    id: { type: 'integer' },
    ids: { type: 'array', items: { type: ['integer', 'string'] } },
    zip: { type: 'string' },
    mass: { type: 'number' },
    price: { type: 'number', multipleOf: 0.01 },
    prices: { type: 'array', items: { multipleOf: 0.01 } },
    note: { type: 'string', nullable: true },
    size: { type: 'string', enum: ['s', 'm'], nullable: true },
    box: { allOf: [{ $ref: '#/$defs/Box' }], nullable: true },
  },
  $defs: {
    Box: { type: 'object', properties: { n: { type: 'integer', nullable: true, default: 1 } } },
  },
};

@Injectable()
class Tools {
  @McpTool() written(@McpArgs(WRITTEN) args: object) {
    return args;
  }
  @McpTool() dto(@McpArgs() args: Parcel) {
    return args;
  }
  @McpTool() zod(
    @McpArgs(z.object({ zip: z.string(), price: z.number().multipleOf(0.01).optional() }))
    args: object,
  ) {
    return args;
  }
  @McpTool() named(@McpArg('zip') zip: string) {
    return { zip };
  }
  @McpTool() note(@McpArg('note', { type: { type: 'string', nullable: true } }) note: unknown) {
    return { note };
  }
}

@Controller('parcels')
class ParcelsController {
  @Get(':id') find(@Param('id') id: string) {
    return { id };
  }
}

/** The arguments are JSON text, since no number here can hold the digits. */
async function callWith(url: string, name: string, json: string) {
  const body = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"${name}","arguments":${json}}}`;
  const { result } = await post(url, body, { 'mcp-protocol-version': LEGACY });
  return result.isError ? result.content[0].text : result.structuredContent;
}

const app = useApp(routesApp([ParcelsController], { providers: [Tools] }));
const strict = useApp(
  routesApp([ParcelsController], { providers: [Tools], mcp: { strictArguments: true } }),
);

describe('an integer past 2^53', () => {
  const TOO_LARGE = 'is too large to be read exactly as a number';

  it.each([
    [
      'written',
      '{"id":9007199254740993}',
      `written.id: ${TOO_LARGE}: the limit is ±9007199254740991`,
    ],
    [
      'written',
      '{"ids":[1,-9007199254740993]}',
      `written.ids[1]: ${TOO_LARGE}: send it as a string`,
    ],
    [
      'dto',
      '{"id":9007199254740993,"zip":"1"}',
      `dto.id: ${TOO_LARGE}: the limit is ±9007199254740991`,
    ],
    ['named', '{"zip":9007199254740993}', `named.zip: ${TOO_LARGE}: send it as a string`],
    [
      'parcels_find',
      '{"id":9007199254740993}',
      `parcels_find.id: ${TOO_LARGE}: send it as a string`,
    ],
  ])('is refused by %s in %s', async (name, json, message) => {
    expect(await callWith(app.url, name, json)).toBe(message);
    expect(await callWith(strict.url, name, json)).toBe(message);
  });

  it('is refused among many other keys', async () => {
    const others = Array.from({ length: 200 }, (_, at) => `"k${at}":0`).join();
    expect(await callWith(app.url, 'dto', `{${others},"id":9007199254740993,"zip":"1"}`)).toBe(
      `dto.id: ${TOO_LARGE}: the limit is ±9007199254740991`,
    );
  });

  it('passes as a string or where fractions do, and the largest safe one passes', async () => {
    const args = { id: Number.MAX_SAFE_INTEGER, ids: ['9007199254740993'], mass: 5.972e24 };
    expect(await outcome(app.url, 'written', args)).toEqual(args);
  });
});

describe('a multiple of 0.01', () => {
  it('is every amount in cents', async () => {
    const prices = Array.from({ length: 2000 }, (_, step) => (11_185_168 + step * 499_979) / 100);
    const args = { price: 111851.68, prices: [...prices, -111851.68, 0, 0.1 + 0.2] };
    expect(await outcome(app.url, 'written', args)).toEqual(args);
    expect(await outcome(app.url, 'zod', { zip: '1', price: 111851.68 })).toMatchObject({
      price: 111851.68,
    });
  });

  it.each([0.001, 111851.685, 1e-7])('is not %d', async (price) => {
    expect(await outcome(app.url, 'written', { price })).toBe(
      'error: written.price: must be a multiple of 0.01',
    );
  });
});

describe('a number for a string', () => {
  it.each(['written', 'dto', 'zod', 'named'])('becomes its digits in %s', async (name) => {
    expect(await outcome(app.url, name, { id: 1, zip: 4711 })).toMatchObject({ zip: '4711' });
  });

  it('is refused if it has a fraction, or under strictArguments', async () => {
    expect(await outcome(app.url, 'named', { zip: 1.1 })).toBe(
      'error: named.zip: must be a string',
    );
    expect(await outcome(strict.url, 'named', { zip: 4711 })).toBe(
      'error: named.zip: must be a string',
    );
  });
});

describe("OpenAPI's nullable", () => {
  it('admits null, which the method gets', async () => {
    const args = { note: null, size: null, box: null };
    for (const { url } of [app, strict]) {
      expect(await outcome(url, 'written', args)).toEqual(args);
      expect(await outcome(url, 'note', { note: null })).toEqual({ note: null });
    }
  });

  it('leaves the other rules, coercion and defaults', async () => {
    expect(await outcome(app.url, 'written', { size: 'M', box: {} })).toEqual({
      size: 'm',
      box: { n: 1 },
    });
    expect(await outcome(app.url, 'written', { note: true, box: { n: 'x' } })).toBe(
      'error: written.note: must be a string, written.box.n: must be an integer',
    );
  });
});

describe('a template variable that gives a list', () => {
  const serving = (uriTemplate: string, type: any) => {
    class Wiki {
      @McpResourceTemplate({ uriTemplate }) page(@McpArg('path', { type }) path: unknown) {
        return { path };
      }
    }
    return { providers: [Wiki] };
  };
  const warnings = (logs: string[]) => logs.filter((line) => /^warn: Wiki\.page/.test(line));

  it.each([String, z.union([z.string(), z.number()])])(
    'is warned of if its argument takes none: %#',
    (type) =>
      withApp(serving('wiki://p/{path*}', type), ({ logs }) => {
        expect(warnings(logs)).toEqual([expect.stringContaining('Write {+path}')]);
      }),
  );

  it.each([
    ['wiki://p/{+path}', String, 'wiki://p/a/b', 'a/b'],
    ['wiki://p{/path*}', [String], 'wiki://p/a/b', ['a', 'b']],
  ])('is not the case with %s, which can be read', (template, type, uri, path) =>
    withApp(serving(template, type), async ({ url, logs }) => {
      expect(warnings(logs)).toEqual([]);
      const { result } = await rpc(url, 'resources/read', { uri });
      expect(JSON.parse(result.contents[0].text)).toEqual({ path });
    }),
  );
});
