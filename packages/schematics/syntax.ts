import type TypeScript from 'typescript';
import { ts } from './typescript.js';

/** Every node below `root` that passes `test`, in the order of the source. */
export function findAll<T extends TypeScript.Node>(
  root: TypeScript.Node,
  test: (node: TypeScript.Node) => node is T,
): T[] {
  const found: T[] = [];
  root.forEachChild(function visit(node) {
    if (test(node)) found.push(node);
    node.forEachChild(visit);
  });
  return found;
}

/** The calls below `root` whose callee, as written, matches `callee`. */
export function findCalls(root: TypeScript.Node, callee: RegExp): TypeScript.CallExpression[] {
  return findAll(root, ts.isCallExpression).filter((call) =>
    callee.test(call.expression.getText()),
  );
}

/** Whether `name` is the `a` of `a.b`. */
export function isQualifier(name: TypeScript.Node): boolean {
  return ts.isPropertyAccessExpression(name.parent) && name.parent.expression === name;
}

/** The call in a class's `@name(…)`. */
export function findDecorator(
  node: TypeScript.ClassDeclaration,
  name: string,
): TypeScript.CallExpression | undefined {
  return (ts.getDecorators(node) ?? [])
    .map(({ expression }) => expression)
    .filter(ts.isCallExpression)
    .find(({ expression }) => expression.getText().split('.').at(-1) === name);
}
