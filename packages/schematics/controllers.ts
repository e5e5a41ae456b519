import type TypeScript from 'typescript';
import type { Reference } from './references.js';
import { declarationOf, pathOf } from './sources.js';
import { findAll, findCalls, findDecorator, isQualifier } from './syntax.js';
import { ts } from './typescript.js';

export interface Controller {
  readonly name: string;
  readonly path: string;
  /** The name that the root module's file already has for it. */
  readonly localName: string | undefined;
  /** The name under which its own file exports it. */
  readonly exportName: string | undefined;
  /** Why it is not offered: in `include`, it could stop the boot. Completes "…, as". */
  readonly obstacle: string | undefined;
}

/** The classes that the app's modules list as controllers, under whatever decorator. */
export function findControllers(
  sources: TypeScript.Program,
  references: readonly Reference[],
  root: TypeScript.ClassDeclaration,
): Controller[] {
  const found = new Map<TypeScript.ClassDeclaration, boolean>();
  for (const { name, declaration, property, isCertain } of references) {
    if (!declaration || !ts.isClassDeclaration(declaration)) continue;
    const isListed = property === 'controllers' && !isQualifier(name);
    if ((isListed && isCertain) || found.get(declaration)) found.set(declaration, true);
    else if (findDecorator(declaration, 'Controller')) found.set(declaration, false);
  }
  return [...found]
    .map(([controller, isCertain]) => describe(sources, controller, isCertain, root))
    .sort((a, b) => a.name.localeCompare(b.name) || a.path.localeCompare(b.path));
}

/** Also looks in base classes, and in the app's own decorators. */
function hasRoute(sources: TypeScript.Program, controller: TypeScript.ClassDeclaration): boolean {
  const reached = new Set<TypeScript.Node>([controller]);
  for (const node of reached) {
    if (findCalls(node, /\b(Get|Post|Put|Patch|Delete|All|Head|Options|Search|Sse)$/).length > 0)
      return true;
    const parts = ts.isClassDeclaration(node)
      ? [...findAll(node, ts.isDecorator), ...(node.heritageClauses ?? [])]
      : [node];
    for (const name of parts.flatMap((part) => findAll(part, ts.isIdentifier))) {
      const declaration = declarationOf(sources, name);
      if (declaration) reached.add(declaration);
    }
  }
  return false;
}

function describe(
  sources: TypeScript.Program,
  controller: TypeScript.ClassDeclaration,
  isCertain: boolean,
  root: TypeScript.ClassDeclaration,
): Controller {
  const checker = sources.getTypeChecker();
  const isIt = (name: TypeScript.Node | TypeScript.Symbol): boolean =>
    declarationOf(sources, name) === controller;
  const name = controller.name?.text ?? 'DefaultController';
  const file = checker.getSymbolAtLocation(controller.getSourceFile());
  const imported = root
    .getSourceFile()
    .statements.filter(ts.isImportDeclaration)
    .flatMap((statement) => findAll(statement, ts.isIdentifier))
    // The last, as `A as B` has two.
    .findLast((each) => !ts.isTypeOnlyImportDeclaration(each.parent) && isIt(each));
  const localName = controller.parent === root.parent ? name : imported?.text;
  const exportName = file && checker.getExportsOfModule(file).find(isIt)?.name;
  let obstacle: string | undefined;
  if (!isCertain) obstacle = 'it may not always be registered';
  else if (!hasRoute(sources, controller)) obstacle = 'no route was found in it';
  else if (!localName && !exportName) obstacle = 'its file does not export it';
  return { name, path: pathOf(controller), localName, exportName, obstacle };
}
