import type TypeScript from 'typescript';
import { CannotEditError } from './cannot-edit.js';
import { findApps } from './references.js';
import { declarationOf, pathOf } from './sources.js';
import { findDecorator } from './syntax.js';
import { ts } from './typescript.js';

/** The class that the app gives to `NestFactory.create()`, alone or as `AppModule.register()`. */
export function findRootModule(
  sources: TypeScript.Program,
  entryFile: string,
): TypeScript.ClassDeclaration {
  const entry = entryFile.slice(1);
  if (!sources.getSourceFile(entryFile)) throw new CannotEditError(`there is no ${entry}`);
  const roots = sources
    .getSourceFiles()
    .flatMap(findApps)
    .map(({ arguments: [given] }) => {
      const name =
        given && ts.isCallExpression(given) && ts.isPropertyAccessExpression(given.expression)
          ? given.expression.expression
          : given;
      return name && declarationOf(sources, name);
    });
  if (roots.length === 0) throw new CannotEditError(`${entry} does not call NestFactory.create()`);
  if (new Set(roots).size > 1) throw new CannotEditError(`${entry} creates more than one app`);
  const [root] = roots;
  if (!root || !ts.isClassDeclaration(root) || !findDecorator(root, 'Module')) {
    throw new CannotEditError('what NestFactory.create() is given is no @Module class of the app');
  }
  if (sources.getSyntacticDiagnostics(root.getSourceFile()).length > 0) {
    throw new CannotEditError(`${pathOf(root)} has a syntax error`);
  }
  return root;
}
