import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

type Files = Record<string, string | Buffer | { linkTo: string }>;

const scratch = mkdtempSync(join(tmpdir(), 'mcp-nest-add-'));
const runner = fork(new URL('run-schematic.js', import.meta.url), { execArgv: [] });
afterAll(() => {
  runner.kill();
  rmSync(scratch, { recursive: true });
});

const MODULE = 'src/app.module.ts';
const COMMON = "import { Module } from '@nestjs/common';\n";
const controller = (name: string, keywords = 'export') =>
  `import { Controller, Get } from '@nestjs/common';\n@Controller()\n${keywords} class ${name} { @Get() find() {} }\n`;
const moduleOf = (metadata: string, head = '', name = 'AppModule') =>
  `${COMMON}${head}\n@Module(${metadata})\nexport class ${name} {}\n`;
const main = (rest = 'await app.listen(process.env.PORT ?? 3000);') =>
  `import { NestFactory } from '@nestjs/core';
import { AppModule } from './app.module.js';
const app = await NestFactory.create(AppModule);
${rest}\n`;

const APP: Files = {
  'package.json': '{ "name": "shop", "type": "module" }',
  'src/main.ts': main(),
  'src/app.controller.ts': controller('AppController'),
  [MODULE]: moduleOf(
    '{\n  controllers: [AppController],\n}',
    "import { AppController } from './app.controller.js';\n",
  ),
};

const WITH_CATS: Files = {
  [MODULE]: moduleOf(
    '{\n  imports: [CatsModule],\n  controllers: [AppController],\n}',
    "import { AppController } from './app.controller.js';\nimport { CatsModule } from './cats/index.js';\n",
  ),
  'src/cats/index.ts': "export * from './cats.module.js';\nexport * from './unused.js';\n",
  'src/cats/unused.ts': controller('UnusedController'),
  'src/cats/cats.controller.ts': controller('CatsController'),
  'src/cats/cats.module.ts': moduleOf(
    '{ controllers }',
    "import { CatsController } from './cats.controller.js';\nconst controllers = [CatsController];\n",
    'CatsModule',
  ),
};

/** Runs the schematic in a new app. With `answer` there is a terminal, at which the user ticks those. */
async function add(
  changes: Files = {},
  { dryRun, ...options }: Record<string, unknown> = {},
  answer?: string[],
) {
  const folder = mkdtempSync(join(scratch, 'app-'));
  const files = { ...APP, ...changes };
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    if (typeof content === 'object' && 'linkTo' in content)
      symlinkSync(join(folder, content.linkTo), join(folder, path));
    else writeFileSync(join(folder, path), content);
  }
  runner.send({ folder, options: { sourceRoot: 'src', ...options }, answer, dryRun });
  const [{ output, error, prompts, written }] = await once(runner, 'message');
  const read = (path: string) => readFileSync(join(folder, path), 'utf8');
  return { output, error, prompts, written, read, module: read(MODULE) };
}

describe('a new app', () => {
  it('gets the change and the output that the manual shows', async () => {
    const page = readFileSync(new URL('../../docs/nest-add.md', import.meta.url), 'utf8');
    const block = (label: string) => page.split(`\`\`\`${label}\n`)[1]!.split('```')[0]!;
    const { module, output, written } = await add({}, { controllers: 'AppController' });
    expect(module).toBe(block('diff').replace(/^[+ ]/gm, ''));
    expect(output.trim()).toBe(block('text').trim());
    expect(written).toEqual([`/${MODULE}`]);
  });

  it('is not changed by a second run, which asks nothing', async () => {
    const { module } = await add();
    const again = await add({ [MODULE]: module }, {}, ['AppController']);
    expect(again).toMatchObject({ written: [], prompts: [] });
    expect(again.output).toContain('src/app.module.ts already imports McpModule');
  });

  it('is not changed if another of its modules has McpModule, under any name', async () => {
    const { written, output } = await add({
      ...WITH_CATS,
      'src/cats/cats.module.ts': moduleOf(
        '{ imports: [Mcp.forRootAsync({})] }',
        "import { McpModule as Mcp } from 'nestjs-mcp-modules';",
        'CatsModule',
      ),
    });
    expect(written).toEqual([]);
    expect(output).toContain('src/cats/cats.module.ts already imports');
  });

  it('gets McpValidationModule only with both of its libraries', async () => {
    const withDependencies = async (dependencies: object) =>
      (await add({ 'package.json': JSON.stringify({ dependencies }) })).module;
    expect(await withDependencies({ 'class-validator': '*' })).not.toContain('Validation');
    expect(await withDependencies({ 'class-validator': '*', 'class-transformer': '*' })).toMatch(
      /nestjs-mcp-modules\/validation.*McpValidationModule\.forRoot\(\),/s,
    );
  });

  it('has its name written as text', async () => {
    const { module } = await add({ 'package.json': JSON.stringify({ name: "Ann's\\\n" }) });
    expect(module).toContain(String.raw`name: 'Ann\'s\\\n',`);
  });

  it('is told its own port and prefix', async () => {
    const rest = "app.setGlobalPrefix('/api/');\nawait app.listen(process.env.PORT ?? 8080);";
    const { output } = await add({ 'src/main.ts': main(rest) });
    expect(output).toContain('http://localhost:8080/api/mcp');
  });
});

describe('an McpModule that the app may have', () => {
  const OURS = "import { McpModule } from 'nestjs-mcp-modules';\n";
  const AI = moduleOf('{ imports: [McpModule.forRoot()] }', OURS, 'AiModule');
  const root = (imports: string, head: string) => ({
    [MODULE]: moduleOf(`{ imports: [${imports}] }`, head),
  });
  const from = (path: string) => root('AiModule', `import { AiModule } from '${path}';`);
  const SHARED = {
    'src/ai.ts': AI,
    'src/shared.ts': `export * from './ai.js';\n${moduleOf('{}', '', 'DbModule')}`,
  };

  it.each<[string, Files]>([
    [
      'a re-export',
      {
        ...root('Mcp.forRoot()', "import { Mcp } from './mcp.js';"),
        'src/mcp.ts': "export { McpModule as Mcp } from 'nestjs-mcp-modules';",
      },
    ],
    [
      'a barrel',
      {
        ...root('McpModule.forRoot()', "import { McpModule } from './mcp.js';"),
        'src/mcp.ts': "export * from 'nestjs-mcp-modules';",
      },
    ],
    ['a namespace', root('mcp.McpModule.forRoot()', "import * as mcp from 'nestjs-mcp-modules';")],
    ['a constant', root('...ai', `${OURS}const Mcp = McpModule;\nconst ai = [Mcp.forRoot()];`)],
    [
      'a path alias',
      {
        ...root('Mcp.forRoot()', "import { Mcp } from '@app/ai';"),
        'tsconfig.json': '{ "compilerOptions": { "paths": { "@app/*": ["./libs/*"] } } }',
        'libs/ai/index.ts': "export { McpModule as Mcp } from 'nestjs-mcp-modules';",
      },
    ],
    ['a module of a barrel', { ...SHARED, ...from('./shared.js') }],
  ])('is found through %s', async (_, files) => {
    const { written, output } = await add(files);
    expect(written).toEqual([]);
    expect(output).toContain('already imports McpModule');
  });

  it.each<[string, Files]>([
    ['a condition', root('...(isOn ? [McpModule.forRoot()] : [])', OURS)],
    [
      'a push',
      root(
        '...list',
        `import { list } from './list.js';\nimport { AiModule } from './ai.js';\nif (isOn) list.push(AiModule);`,
      ),
    ],
    [
      'an instance method',
      root(
        '...make(new Builder())',
        `${OURS}class Builder { build() { return [McpModule.forRoot()]; } }\nconst make = (builder) => builder.build();`,
      ),
    ],
    ['a whole namespace', root('...Object.values(all)', "import * as all from './shared.js';")],
    ['import()', root("import('./ai.js').then((file) => file.AiModule)", '')],
    ['destructuring', root('AiModule', "const { AiModule } = await import('./ai.js');")],
    ['require()', root("require('./other').AiModule", '')],
    ['an alias that only the bundler knows', from('~/ai')],
    ['a file that is missing', from('./generated.js')],
    [
      'a package of the workspace',
      { ...from('@shop/ai'), 'ai/package.json': '{}', 'node_modules/@shop/ai': { linkTo: 'ai' } },
    ],
    [
      'a library that depends on this one',
      {
        ...from('ai/nest'),
        'node_modules/ai/package.json': '{ "peerDependencies": { "nestjs-mcp-modules": "*" } }',
      },
    ],
  ])('is not doubled where %s hides it', async (_, files) => {
    const { written, output } = await add({
      ...SHARED,
      'src/list.ts': 'export const list = [];',
      ...files,
    });
    expect(written).toEqual([]);
    expect(output).toMatch(/may already have.*Add these lines/s);
  });

  it.each<[string, Files]>([
    ['an unused module of a barrel', root('DbModule', "import { DbModule } from './shared.js';")],
    [
      'an unused module of a namespace',
      root('all.DbModule', "import * as all from './shared.js';"),
    ],
    [
      'an unused module beside a used one',
      {
        ...root('Db', "import { Db } from './ai.js';"),
        'src/ai.ts': `${AI}@Module({})\nexport class Db {}`,
      },
    ],
    ['another library', { ...from('ai'), 'node_modules/ai/package.json': '{}' }],
    [
      "a module's options",
      root(
        'ConfigModule.forRoot({ load: [config] })',
        "import { ConfigModule } from '@nestjs/config';\nimport { config } from '@shop/config';",
      ),
    ],
  ])('is not seen in %s', async (_, files) => {
    expect((await add({ ...SHARED, ...files })).written).toEqual([`/${MODULE}`]);
  });
});

describe('controllers', () => {
  const withCats = (metadata: string, cats = controller('Cats'), head = '') => ({
    'src/cats.ts': cats,
    [MODULE]: moduleOf(metadata, `import { Cats } from './cats.js';\n${head}`),
  });
  const withList = (change: string) =>
    withCats('{ controllers }', undefined, `let controllers = [Cats];\n${change}`);
  const LISTED = '{ controllers: [Cats] }';
  const DEV = '@Module({ controllers: [Cats] })\nclass Dev {}';
  const dynamic = (body: string) => `@Module({})\nclass Dev { static register() { ${body} } }`;
  const RETURN = 'return { module: Dev, controllers: [Cats] };';

  it.each<[string, Files]>([
    [
      'a composed decorator',
      withCats(
        LISTED,
        'const Api = () => applyDecorators(Controller());\n@Api() export class Cats { @Get() find() {} }',
      ),
    ],
    [
      'a composed route',
      withCats(
        LISTED,
        'const Read = () => applyDecorators(Get());\n@Controller() export class Cats { @Read() find() {} }',
      ),
    ],
    [
      'inherited routes',
      withCats(
        LISTED,
        'class Base { @Post() add() {} }\n@Controller() export class Cats extends Base {}',
      ),
    ],
    ['a list that only grows', withList('if (isDev) controllers.push(Other);')],
    [
      'a spread of other properties',
      withCats(
        '{ imports: [Dev.register()] }',
        undefined,
        dynamic(
          'return { module: Dev, controllers: [Cats], ...(isDev ? { global: true } : {}), ...(isOn && { providers }) };',
        ),
      ),
    ],
    ['a forwardRef', withCats('{ imports: [forwardRef(() => Dev)] }', undefined, DEV)],
    ['a dynamic module', withCats('{ imports: [Dev.register()] }', undefined, dynamic(RETURN))],
    [
      'a second, conditional way in',
      withCats('{ imports: [...(isDev ? [Dev] : []), Dev] }', undefined, DEV),
    ],
  ])('are offered with %s', async (_, files) => {
    const { prompts, module } = await add(files, {}, ['Cats']);
    expect(prompts).toEqual([{ multiselect: true, items: ['Cats'] }]);
    expect(module).toContain('include: [Cats]');
  });

  it('are not confused with the class that makes one', async () => {
    const maker =
      'export class Cats { static make() { @Controller() class Made { @Get() find() {} } return Made; } }';
    const { prompts } = await add(withCats('{ controllers: [Cats.make()] }', maker), {}, []);
    expect(prompts).toEqual([]);
  });

  const SOMETIMES = 'it may not always be registered';
  it.each<[string, Files]>([
    [SOMETIMES, withCats('{ controllers: isDev ? [Cats] : [] }')],
    [
      SOMETIMES,
      withCats(
        '{ controllers: Object.values(all) }',
        undefined,
        "import * as all from './cats.js';",
      ),
    ],
    [SOMETIMES, withCats('{ imports: [isDev && Dev] }', undefined, DEV)],
    [SOMETIMES, withCats('{ imports: [...[Dev].filter(isOn)] }', undefined, DEV)],
    [
      SOMETIMES,
      withCats("{ imports: [ConditionalModule.registerWhen(Dev, 'DEV')] }", undefined, DEV),
    ],
    [
      SOMETIMES,
      withCats(
        '{ controllers }',
        undefined,
        'const controllers = [];\nif (isDev) controllers.push(Cats);',
      ),
    ],
    [
      SOMETIMES,
      withCats(
        '{ imports: [Dev.register()] }',
        undefined,
        dynamic(`if (isOff) return { module: Dev }; ${RETURN}`),
      ),
    ],
    [SOMETIMES, withCats('{ imports: [Dev] }', undefined, dynamic(RETURN))],
    [SOMETIMES, withList('if (isProd) controllers = [];')],
    [SOMETIMES, withList('if (isProd) controllers.pop();')],
    [SOMETIMES, withCats('{ controllers: [Cats].slice(0, isDev ? 1 : 0) }')],
    [SOMETIMES, withCats('{ controllers: [Cats], ...(isProd ? { controllers: [] } : {}) }')],
    [SOMETIMES, withCats('{ controllers: [Cats], ...overrides }')],
    [SOMETIMES, withCats('{ ...{ controllers: [Cats] }, controllers: [] }')],
    [
      'no route was found in it',
      withCats(LISTED, "@Controller() export class Cats { @MessagePattern('cats') find() {} }"),
    ],
  ])('are not offered if %s (%#)', async (reason, files) => {
    const { prompts, output } = await add(files, {}, []);
    expect(prompts).toEqual([]);
    expect(output).toContain(`Cats is not offered, as ${reason}.`);
    expect(await add(files, { controllers: 'Cats' })).toMatchObject({
      error: expect.stringContaining(`Cats could stop the boot, as ${reason}`),
      written: [],
    });
  });

  it.each<[string, Files]>([
    ['no root module is found', { 'src/main.ts': 'serve();' }],
    [
      'their module is not read',
      { [MODULE]: moduleOf('{ imports: [Pets] }', "import { Pets } from '@shop/pets';") },
    ],
  ])('stay in the printed lines if %s', async (_, files) => {
    const { output } = await add(files, { controllers: 'Cats,Dogs' });
    expect(output).toMatch(/Import Cats too.*Import Dogs too.*include: \[Cats, Dogs\]/s);
  });

  it.each<[Files, object]>([
    [{}, { dryRun: true }],
    [{}, { d: true }],
    [withCats('{ imports, controllers: [Cats] }'), {}],
  ])('are not said to be tools if nothing was changed (%#)', async (files, options) => {
    const { output } = await add(
      { ...withCats(LISTED), ...files },
      { controllers: 'Cats', ...options },
    );
    expect(output).toMatch(/No file was changed.*include: \[Cats\].*Once those lines are in/s);
    expect(output).not.toContain('become tools');
  });

  it('are offered if a module has them, with none ticked', async () => {
    const { prompts, module } = await add(WITH_CATS, {}, ['CatsController']);
    expect(prompts).toEqual([{ multiselect: true, items: ['AppController', 'CatsController'] }]);
    expect(module).toContain("import { CatsController } from './cats/cats.controller.js';");
    expect(module).toContain('include: [CatsController]');
  });

  it('are only named when there is no terminal', async () => {
    const { module, output } = await add(WITH_CATS);
    expect(module).toContain('include: []');
    expect(output).toContain('The app has AppController, CatsController.');
  });

  it.each([['AppController, CatsController'], [['AppController', 'CatsController']]])(
    'are chosen by the flag %j, with no prompt',
    async (controllers) => {
      const { module, prompts } = await add(WITH_CATS, { controllers }, []);
      expect(module).toContain('include: [AppController, CatsController]');
      expect(prompts).toEqual([]);
    },
  );

  it('keep the name that the module has for them, and can be a default export', async () => {
    const { module } = await add(
      {
        [MODULE]: moduleOf(
          '{ imports: [CatsModule], controllers: [Home] }',
          "import { AppController as Home } from './app.controller.js';\nimport { CatsModule } from './cats.module.js';",
        ),
        'src/cats.ts': controller('CatsController', 'export default'),
        'src/cats.module.ts': moduleOf(
          '{ controllers: [Cats] }',
          "import Cats from './cats.js';",
          'CatsModule',
        ),
      },
      { controllers: 'AppController,CatsController' },
    );
    expect(module).toContain("import CatsController from './cats.js';");
    expect(module).toContain('include: [Home, CatsController]');
  });

  it('are told apart by their files if they have one name', async () => {
    const files = {
      ...WITH_CATS,
      'src/cats/cats.module.ts': moduleOf(
        '{ controllers: [CatsController, V2] }',
        "import { CatsController } from './cats.controller.js';\nimport { CatsController as V2 } from './v2.js';",
        'CatsModule',
      ),
      'src/cats/v2.ts': controller('CatsController'),
    };
    expect((await add(files, { controllers: 'src/cats/v2.ts' })).module).toContain(
      "import { CatsController } from './cats/v2.js';",
    );
    const both = await add(files, { controllers: 'src/cats/v2.ts,src/cats/cats.controller.ts' });
    expect(both.error).toContain('Two chosen controllers are called CatsController');
  });
});

describe('flags', () => {
  it.each([
    [{ controllers: 'Dogs' }, '"Dogs" does not name one controller. Choose from AppController'],
    [{ controllers: true }, '--controllers takes class names'],
    [{ controller: 'AppController' }, 'Unknown option "controller"'],
  ])('refuses %j', async (options, message) => {
    expect(await add({}, options)).toMatchObject({
      error: expect.stringContaining(message),
      written: [],
    });
  });

  it("takes those of its own that Nest 11's CLI passes on", async () => {
    expect((await add({}, { skipInstall: true, project: 'shop' })).written).toHaveLength(1);
    expect(await add({}, { d: true })).toMatchObject({ written: [], error: null });
  });
});

describe('layouts', () => {
  it("edits the chosen app of a monorepo, with a library's controller", async () => {
    const { written, read, output } = await add(
      {
        'nest-cli.json': JSON.stringify({
          projects: {
            shop: { sourceRoot: 'src' },
            admin: {
              sourceRoot: 'apps/admin/src',
              entryFile: 'server',
              compilerOptions: { tsConfigPath: 'apps/admin/tsconfig.app.json' },
            },
          },
        }),
        'package.json': '{ "name": "workspace" }',
        'tsconfig.json': '{ "compilerOptions": { "paths": { "@app/cats": ["./libs/cats"] } }, }',
        'apps/admin/tsconfig.app.json': '{ "extends": "../../tsconfig.json" }',
        'apps/admin/src/server.ts': `import { AdminModule } from './admin.module';
          void NestFactory.create<NestExpressApplication>(AdminModule.register());`,
        'apps/admin/src/admin.module.ts': moduleOf(
          '{ imports: [CatsModule] }',
          "import { CatsModule } from '@app/cats';",
          'AdminModule',
        ),
        'libs/cats/cats.ts': controller('CatsController'),
        'libs/cats/index.ts': moduleOf(
          '{ controllers: [CatsController] }',
          "import { CatsController } from './cats';",
          'CatsModule',
        ),
      },
      { sourceRoot: 'apps/admin/src', controllers: 'CatsController' },
    );
    expect(written).toEqual(['/apps/admin/src/admin.module.ts']);
    expect(read(written[0])).toContain("import { CatsController } from '../../../libs/cats/cats';");
    expect(read(written[0])).toContain("name: 'admin'");
    expect(output).toContain('nest start admin --watch');
  });

  it.each([
    ['cats', { sourceRoot: 'libs/cats' }],
    ['shpo', { project: 'shpo' }],
  ])('refuses the project %s, which is no app', async (name, options) => {
    const projects = {
      shop: { sourceRoot: 'src' },
      cats: { type: 'library', sourceRoot: 'libs/cats' },
    };
    expect(await add({ 'nest-cli.json': JSON.stringify({ projects }) }, options)).toMatchObject({
      error: `"${name}" is no app of this monorepo. Choose from shop`,
      written: [],
    });
  });

  it.each([
    'export default class AppModule {}',
    'class AppModule {}\nexport default AppModule;',
    'export default class {}',
  ])('edits a module written as %j', async (declaration) => {
    const { module } = await add(
      {
        'src/main.ts': main().replace('{ AppModule }', 'AppModule'),
        [MODULE]: (APP[MODULE] as string).replace('export class AppModule {}', declaration),
      },
      { controllers: 'AppController' },
    );
    expect(module).toContain('include: [AppController]');
  });

  it('edits an app that is all in main.ts', async () => {
    const source = moduleOf('{ controllers: [Local] }', controller('Local', ''));
    const { read } = await add(
      { 'src/main.ts': `${source}await NestFactory.create(AppModule);` },
      { controllers: 'Local' },
    );
    expect(read('src/main.ts')).toContain('include: [Local]');
  });
});

describe('formatting', () => {
  it('keeps a BOM, CRLF, tabs, double quotes, and the lack of semicolons and trailing commas', async () => {
    const file = (...lines: string[]) => `\uFEFF${lines.join('\r\n')}\r\n`;
    const first = 'import { Module } from "@nestjs/common" // Nest';
    const open = ['', '@Module({', '\timports: ['];
    const close = ['\t]', '})', 'export class AppModule {}'];
    const { module } = await add({ [MODULE]: file(first, ...open, '\t\tA // why', ...close) });
    expect(module).toBe(
      file(
        first,
        'import { McpModule } from "nestjs-mcp-modules"',
        'import { McpConsoleModule } from "nestjs-mcp-modules/console"',
        'import { McpRoutesModule } from "nestjs-mcp-modules/routes"',
        ...open,
        '\t\tA, // why',
        '\t\tMcpModule.forRoot({',
        '\t\t\tname: "shop",',
        '\t\t\tschemaStyle: "portable",',
        '\t\t\tunknownArguments: "report",',
        '\t\t\tmaxResultChars: 80_000',
        '\t\t}),',
        '\t\tMcpRoutesModule.forRoot({ include: [] }),',
        '\t\tMcpConsoleModule.forRoot()',
        ...close,
      ),
    );
  });

  it.each([
    ['{}', '{\n  imports: [\n    MCP,\n  ],\n}'],
    ['{ imports: [] }', '{\n  imports: [\n    MCP,\n  ],\n}'],
    ['{ providers: [A] }', '{\n  imports: [\n    MCP,\n  ],\n  providers: [A],\n}'],
    [
      "{ 'imports': [A, ...b /* c */] }",
      "{\n  'imports': [\n    A,\n    ...b, /* c */\n    MCP,\n  ],\n}",
    ],
    [
      '{\n  imports: [A.forRoot({\n    b: 1,\n  })],\n}',
      '{\n  imports: [\n    A.forRoot({\n      b: 1,\n    }),\n    MCP,\n  ],\n}',
    ],
    [
      '{\n  imports: [A.forRoot(`\nb`)],\n}',
      '{\n  imports: [\n    A.forRoot(`\nb`),\n    MCP,\n  ],\n}',
    ],
    ['{ // a\n  exports: [],\n}', '{ // a\n  imports: [\n    MCP,\n  ],\n  exports: [],\n}'],
    ['{\n  imports: [\n    // A,\n  ],\n}', '{\n  imports: [\n    // A,\n    MCP,\n  ],\n}'],
  ])('adds to %j', async (before, after) => {
    const { module } = await add({ [MODULE]: moduleOf(before) });
    const short = module.replace(/McpModule\.forRoot.*McpConsoleModule\.forRoot\(\)/s, 'MCP');
    expect(short).toContain(`@Module(${after})`);
  });
});

it.each<[string, Files, Record<string, unknown>?]>([
  ['is not given a plain object', { [MODULE]: moduleOf('metadata') }],
  ['is not given a plain object', { [MODULE]: moduleOf('{ imports: [], ...shared }') }],
  ['is not written as an array', { [MODULE]: moduleOf('{ imports }') }],
  ['is not written as an array', { [MODULE]: moduleOf('{ imports: [A].concat(b) }') }],
  [
    'already uses the name McpModule',
    {
      'node_modules/@rekog/mcp-nest/package.json': '{}',
      [MODULE]: moduleOf(
        '{ imports: [McpModule.forRoot()] }',
        "import { McpModule } from '@rekog/mcp-nest';",
      ),
    },
  ],
  ['has a syntax error', { [MODULE]: `${moduleOf('{}')}const = ;` }],
  ['is not in UTF-8', { [MODULE]: Buffer.from(moduleOf('{}', '// café'), 'latin1') }],
  ['is no @Module class', { [MODULE]: 'export const AppModule = make();' }],
  ['does not call NestFactory.create()', { 'src/main.ts': 'serve();' }],
  ['creates more than one app', { 'src/main.ts': main('NestFactory.create(AdminModule);') }],
  ['there is no lib/main.ts', {}, { sourceRoot: 'lib' }],
])('prints the lines and touches nothing: %s', async (reason, files, options = {}) => {
  const { written, output, error } = await add(files, options);
  expect({ written, error }).toEqual({ written: [], error: null });
  expect(output).toContain(reason);
  expect(output).toContain("import { McpModule } from 'nestjs-mcp-modules';");
  expect(output).toContain('McpConsoleModule.forRoot(),');
});
