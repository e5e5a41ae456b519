import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { inspect } from 'node:util';
import { Injectable } from '@nestjs/common';
import { McpContributor, McpTool, McpToolset, type McpRegistry } from 'nestjs-mcp-modules';
import { withBootSource } from 'nestjs-mcp-modules/extend';
import { McpTasksModule } from 'nestjs-mcp-modules/tasks';
import { createMcpTestClient } from 'nestjs-mcp-modules/testing';
import { Valid } from 'nestjs-mcp-modules/validation';
import ts from 'typescript';
import { startApp, useApp, type AppSetup } from '../support/app.js';

const root = new URL('../../', import.meta.url);
const page = readFileSync(new URL('docs/troubleshooting.md', root), 'utf8');

/** The code spans in the first column of the tables of messages. */
const quotes = [...page.matchAll(/^\| [^|]+\| Cause and fix +\|\n.*\n((?:\|.*\n)+)/gm)]
  .flatMap(([, rows]) => rows!.trim().split('\n'))
  .flatMap((row) => [...row.split('|')[1]!.matchAll(/`([^`]+)`/g)])
  .map(([, quote]) => quote!);

/** The strings in a file, with `…` for each value that is filled in. Comments do not count. */
function stringsOf(code: string): string[] {
  const strings: string[] = [];
  const visit = (node: ts.Node): void => {
    if (ts.isStringLiteralLike(node)) strings.push(node.text);
    if (ts.isTemplateExpression(node)) {
      const parts = [node.head, ...node.templateSpans.map(({ literal }) => literal)];
      strings.push(parts.map(({ text }) => text).join('…'));
    }
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile('file.ts', code, ts.ScriptTarget.Latest));
  return strings;
}

/** `…` in the quote stands for anything. */
function isAmong(messages: string[], quote: string): boolean {
  const words = quote.split('…').map((part) => part.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  const pattern = new RegExp(words.join('.*'));
  return messages.some((message) => pattern.test(message));
}

const bootFailure = (setup: AppSetup): Promise<Error> =>
  startApp(setup).then(
    async (running) => {
      await running.close();
      throw new Error('The app booted');
    },
    (error: Error) => error,
  );

@Injectable()
class Notes {
  @McpTool()
  find(title: string) {
    return title;
  }
}

@Injectable()
class Misnamed {
  @McpTool({ name: 'two words' })
  find() {}
}

@Injectable()
class Three {
  @McpTool() one() {}
  @McpTool() two() {}
  @McpTool() three() {}
}

describe('the troubleshooting page', () => {
  const running = useApp({ providers: [Three], configure: (app) => app.setGlobalPrefix('api') });
  const source = readdirSync(new URL('packages/', root), { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.ts') && !path.endsWith('.spec.ts'))
    .flatMap((path) => stringsOf(readFileSync(new URL(`packages/${path}`, root), 'utf8')));

  it('quotes only words that are in the source, or that a server sends', async () => {
    const client = await createMcpTestClient(running.app);
    const sent = await client.callTool('four').then(String, (error: Error) => error.message);
    await client.close();

    expect(quotes.length).toBeGreaterThan(150);
    expect(quotes.filter((quote) => !isAmong([...source, sent], quote))).toEqual([]);
  });

  it('would not pass for other words, or for those of a comment', () => {
    const strings = stringsOf('// no such view\nfail(`the view ${path} cannot be read`);');

    expect(isAmong(strings, 'the view … cannot be read')).toBe(true);
    expect(isAmong(strings, 'the view … cannot be found')).toBe(false);
    expect(isAmong(strings, 'no such view')).toBe(false);
  });

  it('shows a real boot error', async () => {
    expect(page).toContain(`\n${String(await bootFailure({ providers: [Notes] }))}\n`);
  });

  it.each(['Serving 3 tools', 'Mapped {/api/mcp} MCP endpoint'])(
    'shows the real line %j',
    (line) => {
      expect(page).toContain(`\`${line}\``);
      expect(running.logs.join('\n')).toContain(line);
    },
  );
});

describe('a failed boot, as Node and Nest print it', () => {
  const POINTER = /node_modules\/nestjs-mcp-modules\/([\w/.]+\.md)/g;

  @Injectable()
  class Twin {
    @McpTool() one() {}
  }

  @McpContributor()
  class SecondList implements McpContributor {
    contribute(registry: McpRegistry) {
      registry.method({ name: 'tools/list', handle: () => ({}) });
    }
  }

  @McpContributor()
  class Rewrapping implements McpContributor {
    contribute() {
      try {
        withBootSource('Inner', () => JSON.parse('{') as unknown);
      } catch (cause) {
        throw new Error('its file is broken', { cause });
      }
    }
  }

  function declareStaticTool() {
    class Orders {
      @McpTool() static find() {}
    }
    return Orders;
  }

  function declareTwoToolsets() {
    @McpToolset('sales')
    @McpToolset('stock')
    class Orders {}
    return Orders;
  }

  function declareValidConstructor() {
    class Orders {
      constructor(@Valid() readonly id: string) {}
    }
    return Orders;
  }

  @McpContributor()
  class DeclaringLate implements McpContributor {
    contribute() {
      declareStaticTool();
    }
  }

  const pagesOf = (error: unknown) =>
    [...inspect(error, { depth: null }).matchAll(POINTER)].map(([, path]) => path!);

  it.each([
    ['Orders.find: MCP decorators go on instance methods', declareStaticTool],
    ['Orders: write @McpToolset once', declareTwoToolsets],
    ['@Valid goes on a parameter of a handler', declareValidConstructor],
  ])('points to the page as a class loads, for "%s"', (words, declare) => {
    let error: unknown;
    try {
      declare();
    } catch (thrown) {
      error = thrown;
    }

    expect(String(error)).toContain(`TypeError: ${words}`);
    expect(pagesOf(error)).toEqual(['docs/troubleshooting.md']);
  });

  it.each<[string, AppSetup, string]>([
    ['a wrong option', { mcp: { pageSize: 0 } }, 'pageSize'],
    ["another module's option", { imports: [McpTasksModule.forRoot({ ttlMs: -1 })] }, 'ttlMs'],
    ['one mistake', { providers: [Notes] }, 'nothing supplies'],
    ['several mistakes', { providers: [Notes, Misnamed] }, '2 mistakes'],
    ['two tools of one name', { providers: [Three, Twin] }, 'both declare'],
    ['a method that is served twice', { providers: [SecondList] }, 'both serve'],
    ['a boot error inside another', { providers: [Rewrapping] }, 'its file is broken'],
    ["a decorator's error inside one", { providers: [DeclaringLate] }, 'instance methods'],
  ])('points to the page once, for %s', async (_, setup, words) => {
    const error = await bootFailure(setup);
    const pages = pagesOf(error);

    expect(error.message).toContain(words);
    expect(pages).toEqual(['docs/troubleshooting.md']);
    expect(existsSync(new URL(pages[0]!, root))).toBe(true);
  });
});
