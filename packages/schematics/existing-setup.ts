import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import { join, sep } from 'node:path';
import type TypeScript from 'typescript';
import { CannotEditError } from './cannot-edit.js';
import type { Reference } from './references.js';
import { OUR_TYPES, pathOf } from './sources.js';
import { ts } from './typescript.js';

function isMcpModule({ declaration }: Reference): boolean {
  return declaration?.getSourceFile().fileName === OUR_TYPES && ts.isClassDeclaration(declaration);
}

/** The file through which the app is sure to have this package's `McpModule`. */
export function findExistingSetup(references: readonly Reference[]): string | undefined {
  const found = references.find((each) => each.isCertain && isMcpModule(each));
  return found && pathOf(found.name);
}

/** Refuses an app that might have `McpModule` already, as a second one would stop its boot. */
export function checkHasNoSetup(
  sources: TypeScript.Program,
  references: readonly Reference[],
): void {
  const possible = references.find(isMcpModule);
  if (possible) {
    throw new CannotEditError(`the app may already have the McpModule of ${pathOf(possible.name)}`);
  }
  for (const { name, declaration, property } of references) {
    const from = !declaration && property === 'imports' && importedFrom(sources, name);
    if (from && !isUnrelatedLibrary(from)) {
      throw new CannotEditError(
        `${pathOf(name)} takes a module from "${from}", which was not read and may already have McpModule`,
      );
    }
  }
}

function importedFrom(sources: TypeScript.Program, name: TypeScript.Node): string | undefined {
  if (ts.isStringLiteralLike(name)) return name.text;
  const imported = sources.getTypeChecker().getSymbolAtLocation(name)?.declarations?.[0];
  const from = ts.findAncestor(imported, ts.isImportDeclaration)?.moduleSpecifier;
  return from?.getText().slice(1, -1);
}

/** An installed package that does not depend on this one. A workspace's own need not say so. */
function isUnrelatedLibrary(specifier: string): boolean {
  if (isBuiltin(specifier) || specifier.startsWith('@nestjs/')) return true;
  const name = /^(@[^/]+\/)?[^./][^/]*/.exec(specifier)?.[0];
  if (!name) return false;
  // From the disk, as the packages of a workspace can be above the app's folder.
  const manifest = createRequire(join(process.cwd(), 'package.json'))
    .resolve.paths(name)
    ?.map((folder) => join(folder, name, 'package.json'))
    .find(existsSync);
  return (
    manifest !== undefined &&
    realpathSync(manifest).split(sep).includes('node_modules') &&
    !readFileSync(manifest, 'utf8').includes('"nestjs-mcp-modules"')
  );
}
