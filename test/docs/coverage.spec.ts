import { readdirSync, readFileSync } from 'node:fs';
import { McpErrorCode } from 'nestjs-mcp-modules';
import ts from 'typescript';
import { createProgram, exportsOf } from '../../scripts/docs/program.js';
import { codeOf, showsExport, showsOption, type Export } from './mentions.js';

const docs = new URL('../../docs/', import.meta.url);
const read = (page: string) => readFileSync(new URL(page, docs), 'utf8');

/** The `page#heading` under which each type's options are. Elsewhere, `path` is another's option. */
const SECTIONS: Record<string, string[]> = {
  McpModuleOptions: ['options.md#Options'],
  McpServerOptions: ['options.md#Servers'],
  McpToolsetOptions: ['options.md#Toolsets'],
  McpLimits: ['options.md#Limits', 'options.md#The budget of a replica'],
  McpRoutesOptions: ['options.md#Routes'],
  McpRouteOptions: ['options.md#Options of a route'],
  McpToolSourceOptions: ['options.md#Options of a source'],
  McpToolOptions: ['options.md#Options of a handler'],
  McpPromptOptions: ['options.md#Options of a handler'],
  McpResourceOptions: ['options.md#Options of a handler'],
  McpResourceTemplateOptions: ['options.md#Options of a handler'],
  McpArgOptions: ['options.md#Options of an argument'],
  McpStdioOptions: ['options.md#stdio'],
  McpQuestionOptions: ['questions.md#How answers travel'],
  McpSeamOptions: ['extending.md#Extending'],
  McpRunOptions: ['extending.md#Running a call later'],
  McpAppsOptions: ['options.md#Views'],
  McpUiOptions: ['options.md#@McpUi'],
  McpViewOptions: ['options.md#@McpAppResource'],
  McpAppResourceOptions: ['options.md#@McpAppResource', 'options.md#Options of a handler'],
  McpSkillsOptions: ['options.md#Skills'],
  McpTasksOptions: ['options.md#Tasks'],
  McpTaskOptions: ['options.md#Tasks'],
  MemoryTaskStoreOptions: ['options.md#Tasks'],
  McpSignInOptions: ['options.md#Sign-in'],
  McpSignInLimits: ['options.md#Sign-in limits'],
  MemoryGrantStoreOptions: ['options.md#Sign-in'],
  PostgresGrantStoreOptions: ['options.md#Sign-in'],
  McpRateLimitOptions: ['options.md#Rate limits'],
  McpOAuthOptions: ['options.md#OAuth'],
  McpIntrospectionOptions: ['options.md#OAuth'],
  McpObservabilityOptions: ['options.md#Observability'],
  McpAuditOptions: ['options.md#Observability'],
  McpInventoryOptions: ['options.md#Inventory'],
  McpConsoleOptions: ['options.md#Console'],
  McpRedisOptions: ['options.md#Redis'],
  McpTestClientOptions: ['options.md#Test client'],
};

/** Those of the options that the sections of `type` do not name. */
function unexplained(type: string, options: string[]): string[] {
  const sections = (SECTIONS[type] ?? []).map((section) => {
    const [page, heading] = section.split('#');
    return codeOf(read(page!), heading);
  });
  return options
    .filter((option) => !sections.some((code) => showsOption(code, option)))
    .map((option) => `${type}.${option}`);
}

describe('the manual', () => {
  // That page names another library's exports too.
  const pages = readdirSync(docs).filter((name) => name.endsWith('.md') && name !== 'migrating.md');
  const manual = codeOf(pages.map(read).join('\n'));
  const program: ts.Program = createProgram();
  const checker = program.getTypeChecker();
  const exported: { name: string; symbol: ts.Symbol }[] = exportsOf(program);
  const membersOf = (symbol: ts.Symbol) =>
    checker.getPropertiesOfType(checker.getDeclaredTypeOfSymbol(symbol)).map(({ name }) => name);
  const members = new Set(exported.flatMap(({ symbol }) => membersOf(symbol)));
  const unshown = (values: Export[]) =>
    values.filter((value) => !showsExport(manual, value, members)).map(({ name }) => name);

  it('names every exported value', () => {
    const values = exported
      .filter(({ symbol }) => symbol.flags & ts.SymbolFlags.Value)
      .map(({ name, symbol }) => ({
        name,
        isFunction: !!(symbol.flags & ts.SymbolFlags.Function),
      }));

    expect(values).toContainEqual({ name: 'McpTool', isFunction: true });
    expect(values).toContainEqual({ name: 'McpRedisModule', isFunction: false });
    expect(unshown(values)).toEqual([]);
  });

  it.each(['name', 'close', 'Date', 'Injectable', 'callTool', 'timeoutMs', 'readOnlyHint'])(
    'would not pass for a new function `%s`, though it has the word',
    (name) => {
      expect([...manual.spans, ...manual.blocks].join(' ').split(/\W+/)).toContain(name);
      expect(unshown([{ name, isFunction: true }])).toEqual([name]);
    },
  );

  it('names every option and limit, in the section of its type', () => {
    const types = exported.filter(({ name }) => /(Options|Limits)$/.test(name));
    const options = types.flatMap(({ name, symbol }) =>
      membersOf(symbol).map((member) => [name, member] as const),
    );

    expect(new Set(Object.keys(SECTIONS))).toEqual(new Set(types.map(({ name }) => name)));
    expect(options).toContainEqual(['McpLimits', 'bodyBytes']);
    expect(options).toContainEqual(['McpToolOptions', 'description']);
    expect(types.flatMap(({ name, symbol }) => unexplained(name, membersOf(symbol)))).toEqual([]);
  });

  it.each([
    ['McpToolOptions', 'path', 'McpModuleOptions'],
    ['McpModuleOptions', 'user', 'McpTestClientOptions'],
    ['McpLimits', 'name', 'McpModuleOptions'],
  ])('would not pass for a new %s.%s, though %s has one', (type, option, other) => {
    expect(unexplained(other, [option])).toEqual([]);
    expect(unexplained(type, [option])).toEqual([`${type}.${option}`]);
  });

  it('gives every error code its number', () => {
    const rows = read('reference.md').replace(/ +/g, ' ');

    for (const [name, code] of Object.entries(McpErrorCode)) {
      expect(rows).toContain(`| \`${name}\` | ${code} |`);
    }
  });
});

describe('an export with a common name', () => {
  const example = (code: string) => `~~~ts\n${code}\n~~~`;
  const isShown = (page: string) =>
    showsExport(codeOf(page), { name: 'text', isFunction: true }, new Set());

  it.each([
    'The text of a reply',
    'Sent as `text` or as a `blob`',
    'Call `text()` on the response',
    example("const block = { type: 'text', text: 'a' };"),
    example("import { text } from 'node:stream/consumers';"),
    example("import { image as text } from 'nestjs-mcp-modules';"),
  ])('is not shown by %j', (page) => expect(isShown(page)).toBe(false));

  it('is shown by an example that imports it', () => {
    expect(isShown(example("import { image, text } from 'nestjs-mcp-modules';"))).toBe(true);
  });
});
