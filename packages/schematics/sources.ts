import type { Tree } from '@angular-devkit/schematics';
import { posix } from 'node:path';
import type TypeScript from 'typescript';
import type { Project } from './project.js';
import { ts } from './typescript.js';

/** A stub of this package, so that the compiler follows `McpModule` through any re-export. */
export const OUR_TYPES = '/node_modules/nestjs-mcp-modules/index.d.ts';

/** The entry file and those of the app's own files that it imports. No library is read. */
export function readSources(tree: Tree, project: Project): TypeScript.Program {
  const readFile = (path: string): string | undefined => {
    if (path === OUR_TYPES) return 'export declare class McpModule {}';
    try {
      return path.includes('/node_modules/') ? undefined : tree.read(path)?.toString();
    } catch {
      // The compiler also tries folders, and paths outside the workspace.
      return undefined;
    }
  };
  const files = { readFile, fileExists: (path: string) => readFile(path) !== undefined };

  // For `paths` and `baseUrl`.
  const { options } = ts.parseJsonConfigFileContent(
    ts.readConfigFile(project.tsConfig, readFile).config,
    { ...files, useCaseSensitiveFileNames: true, readDirectory: () => [] },
    posix.dirname(project.tsConfig),
  );
  return ts.createProgram({
    rootNames: [project.entryFile],
    options: {
      ...options,
      // It finds a file whether or not the import has an extension.
      moduleResolution: ts.ModuleResolutionKind.Bundler,
      module: ts.ModuleKind.ESNext,
      noLib: true,
      types: [],
    },
    host: {
      ...files,
      getSourceFile(path, version) {
        const text = readFile(path);
        return text === undefined ? undefined : ts.createSourceFile(path, text, version, true);
      },
      getCurrentDirectory: () => '/',
      getCanonicalFileName: (path) => path,
      useCaseSensitiveFileNames: () => true,
      getDefaultLibFileName: () => 'lib.d.ts',
      getNewLine: () => '\n',
      writeFile: () => undefined,
    },
  });
}

/** Where a name is declared, through any imports and re-exports. */
export function declarationOf(
  sources: TypeScript.Program,
  name: TypeScript.Node | TypeScript.Symbol,
): TypeScript.Declaration | undefined {
  const checker = sources.getTypeChecker();
  let symbol = 'kind' in name ? checker.getSymbolAtLocation(name) : name;
  if (symbol?.valueDeclaration && ts.isShorthandPropertyAssignment(symbol.valueDeclaration)) {
    symbol = checker.getShorthandAssignmentValueSymbol(symbol.valueDeclaration);
  }
  if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
  return symbol?.valueDeclaration;
}

/** A node's file, as the user would write it. */
export function pathOf(node: TypeScript.Node): string {
  return node.getSourceFile().fileName.slice(1);
}
