import { posix } from 'node:path';
import type { CodeStyle } from './code-style.js';
import type { Controller } from './controllers.js';
import type { Project } from './project.js';

/** The code that the root module gains. */
export interface Additions {
  /** The names that `imports` declare. */
  readonly names: readonly string[];
  readonly imports: readonly string[];
  /** The lines for the `imports` of `@Module`. */
  readonly modules: readonly string[];
}

/** Prettier's, less the indentation of `imports`. */
const WIDTH = 76;

export function additionsFor(
  project: Project,
  controllers: readonly Omit<Controller, 'obstacle'>[],
  modulePath: string,
  style: CodeStyle,
): Additions {
  const { quote, indent, semicolon, trailingComma } = style;
  const literal = (text: string): string =>
    quote === '"'
      ? JSON.stringify(text)
      : `'${JSON.stringify(text).slice(1, -1).replaceAll("'", "\\'")}'`;
  const tall = (open: string, items: string[], close: string): string => {
    const body = `${items.join(',\n')}${trailingComma}`.replace(/^/gm, indent);
    return `${open}\n${body}\n${close}`;
  };

  const names: string[] = [];
  const imports: string[] = [];
  const addImport = (name: string, from: string, exported = name): void => {
    const named = exported === name ? `{ ${name} }` : `{ ${exported} as ${name} }`;
    names.push(name);
    imports.push(
      `import ${exported === 'default' ? name : named} from ${literal(from)}${semicolon}`,
    );
  };
  addImport('McpModule', 'nestjs-mcp-modules');
  addImport('McpConsoleModule', 'nestjs-mcp-modules/console');
  addImport('McpRoutesModule', 'nestjs-mcp-modules/routes');
  if (project.hasClassValidator) addImport('McpValidationModule', 'nestjs-mcp-modules/validation');
  for (const { name, path, localName, exportName } of controllers) {
    if (localName) continue;
    const from = posix.relative(posix.dirname(`/${modulePath}`), `/${path}`);
    const specifier = from.startsWith('../') ? from : `./${from}`;
    addImport(name, specifier.replace(/\.tsx?$/, style.extension), exportName);
  }

  // The tools of routes have these three already. Here they reach an @McpTool too.
  const options = [
    ...(typeof project.name === 'string' && project.name ? [`name: ${literal(project.name)}`] : []),
    `schemaStyle: ${literal('portable')}`,
    `unknownArguments: ${literal('report')}`,
    'maxResultChars: 80_000',
  ];
  const included = controllers.map(({ name, localName }) => localName ?? name);
  const include = `include: [${included.join(', ')}]`;
  const routes = `McpRoutesModule.forRoot({ ${include} })`;
  const includeOnItsLine =
    include.length + indent.length < WIDTH ? include : tall('include: [', included, ']');
  const modules = [
    tall('McpModule.forRoot({', options, '})'),
    ...(project.hasClassValidator ? ['McpValidationModule.forRoot()'] : []),
    routes.length < WIDTH ? routes : tall('McpRoutesModule.forRoot({', [includeOnItsLine], '})'),
    'McpConsoleModule.forRoot()',
  ];
  return { names, imports, modules: `${modules.join(',\n')}${trailingComma}`.split('\n') };
}
