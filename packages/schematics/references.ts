import type TypeScript from 'typescript';
import { declarationOf } from './sources.js';
import { findAll, findCalls, isQualifier } from './syntax.js';
import { ts } from './typescript.js';

/** The methods of a list that give something other than all of its items. */
const SELECTS = /\.(at|filter|find|findLast|flatMap|map|pop|reduce|shift|slice|splice|toSpliced)$/;

/** A name in code that the app may use. */
export interface Reference {
  readonly name: TypeScript.Node;
  /** Undefined if it is not in the app's own files. */
  readonly declaration: TypeScript.Declaration | undefined;
  /** The nearest property that holds it, such as `imports`. */
  readonly property: string | undefined;
  /** Whether the root module always has it, through plain lists of imports and controllers. */
  readonly isCertain: boolean;
}

/** What the app is made of. A declaration that only a barrel names is not among them. */
export function findReferences(sources: TypeScript.Program): Reference[] {
  const checker = sources.getTypeChecker();
  const references: Reference[] = [];
  const followed = new Map<TypeScript.Node, Set<string>>();

  function follow(node: TypeScript.Node, property: string | undefined, isCertain: boolean): void {
    const ways = followed.get(node) ?? new Set<string>();
    const way = `${property === 'imports' || property === 'controllers' ? property : ''} ${isCertain}`;
    if (ways.has(way)) return;
    followed.set(node, ways.add(way));
    if (ts.isBindingElement(node)) return follow(node.parent.parent, property, false);
    if (isCertain && ts.isVariableDeclaration(node) && mayLoseItems(sources, node))
      return follow(node, property, false);
    const file = ts.isSourceFile(node) && checker.getSymbolAtLocation(node);
    if (!file) return node.forEachChild((child) => visit(child, property, isCertain));
    for (const each of checker.getExportsOfModule(file)) {
      const declaration = declarationOf(sources, each);
      if (!declaration) continue;
      references.push({ name: declaration, declaration, property, isCertain: false });
      follow(declaration, property, false);
    }
  }

  function visit(node: TypeScript.Node, property: string | undefined, isCertain: boolean): void {
    if (ts.isTypeNode(node) && !ts.isExpressionWithTypeArguments(node)) return;
    if (ts.isClassElement(node) && ts.isClassLike(node.parent) && !isStatic(node)) return;
    if (ts.isIdentifier(node) || isImportedPath(node)) {
      const declaration = declarationOf(sources, node);
      if (declaration === node.parent) return;
      references.push({ name: node, declaration, property, isCertain });
      // In `shared.CatsModule`, the rest of the namespace is not used.
      if (declaration && !(isQualifier(node) && ts.isSourceFile(declaration))) {
        follow(declaration, property, isCertain);
      }
      return;
    }
    if (ts.isNewExpression(node) && property === 'imports') {
      // Any method of the instance may be the one that gives the modules.
      const made = declarationOf(sources, node.expression);
      if (made && ts.isClassLike(made))
        for (const member of made.members) follow(member, undefined, false);
    }
    const isProperty = ts.isPropertyAssignment(node) || ts.isShorthandPropertyAssignment(node);
    const inner = isProperty ? node.name.getText().replace(/['"]/g, '') : property;
    const isList = !isProperty || inner === 'imports' || inner === 'controllers';
    node.forEachChild((child) => visit(child, inner, isCertain && isList && passesOn(node, child)));
  }

  for (const file of sources.getSourceFiles()) {
    for (const [root] of findApps(file).map((call) => call.arguments)) {
      if (root) visit(root, 'imports', true);
    }
    // These run when the file loads, and can add to a list.
    for (const statement of file.statements) {
      if (!ts.isDeclarationStatement(statement) && !ts.isVariableStatement(statement)) {
        visit(statement, undefined, false);
      }
    }
  }
  return references;
}

export function findApps(file: TypeScript.SourceFile): TypeScript.CallExpression[] {
  return findCalls(file, /^NestFactory\s*\.create$/);
}

function isStatic(member: TypeScript.ClassElement): boolean {
  return (ts.getCombinedModifierFlags(member) & ts.ModifierFlags.Static) !== 0;
}

function isImportedPath(node: TypeScript.Node): boolean {
  return (
    ts.isStringLiteralLike(node) &&
    ts.isCallExpression(node.parent) &&
    /^(import|require)$/.test(node.parent.expression.getText())
  );
}

/** Whether its file assigns to a variable again, or takes items out of it. */
function mayLoseItems(sources: TypeScript.Program, list: TypeScript.VariableDeclaration): boolean {
  return findAll(list.getSourceFile(), ts.isIdentifier).some((name) => {
    if (name.text !== list.name.getText()) return false;
    const use = isQualifier(name) ? name.parent : name;
    const isAssigned =
      ts.isBinaryExpression(use.parent) &&
      use.parent.left === use &&
      use.parent.operatorToken.kind === ts.SyntaxKind.EqualsToken;
    const changes = isAssigned || /\.(pop|shift|splice)$/.test(use.getText());
    return changes && declarationOf(sources, name) === list;
  });
}

/** Whether a part of an object literal may give it a property. One that cannot be read may. */
function maySet(node: TypeScript.Node, name: string): boolean {
  if (ts.isSpreadAssignment(node) || ts.isParenthesizedExpression(node))
    return maySet(node.expression, name);
  if (ts.isConditionalExpression(node))
    return maySet(node.whenTrue, name) || maySet(node.whenFalse, name);
  if (ts.isBinaryExpression(node) && node.operatorToken.getText() === '&&')
    return maySet(node.right, name);
  if (ts.isObjectLiteralExpression(node)) return node.properties.some((each) => maySet(each, name));
  return !ts.isObjectLiteralElement(node) || node.name?.getText().replace(/['"]/g, '') === name;
}

/** Whether a list that has `node` is sure to have what `child` names. */
function passesOn(node: TypeScript.Node, child: TypeScript.Node): boolean {
  if (ts.isCallExpression(node)) {
    const callee = node.expression.getText();
    return child === node.expression
      ? !SELECTS.test(callee)
      : /\b(Module|forwardRef)$/.test(callee);
  }
  if (ts.isObjectLiteralExpression(node)) {
    // A later property takes the place of an earlier one.
    const later = node.properties.filter(({ pos }) => pos > child.pos);
    return !['imports', 'controllers'].some(
      (name) => maySet(child, name) && later.some((each) => maySet(each, name)),
    );
  }
  if (ts.isBlock(node)) {
    // The first way out of a function, unless a branch has one before it.
    const exits = (each: TypeScript.Node): boolean =>
      ts.isReturnStatement(each) || findAll(each, ts.isReturnStatement).length > 0;
    return ts.isReturnStatement(child) && node.statements.find(exits) === child;
  }
  return [
    ts.isArrayLiteralExpression,
    ts.isArrowFunction,
    ts.isAssertionExpression,
    ts.isAwaitExpression,
    ts.isDecorator,
    ts.isParenthesizedExpression,
    ts.isPropertyAccessExpression,
    ts.isPropertyAssignment,
    ts.isReturnStatement,
    ts.isSatisfiesExpression,
    ts.isShorthandPropertyAssignment,
    ts.isSpreadAssignment,
    ts.isSpreadElement,
  ].some((is) => is(node));
}
