import ts from 'typescript';

/** The places where an example keeps the compiler from checking it. */
export function findLoopholes(file, checker, exported) {
  const found = [...file.text.matchAll(/@ts-(ignore|expect-error|nocheck)/g)].map((match) => ({
    start: match.index,
    message: `${match[0]} hides mistakes.`,
  }));
  const visit = (node) => {
    const message = loopholeAt(node, checker, exported);
    if (message) found.push({ start: node.getStart(), message });
    ts.forEachChild(node, visit);
  };
  visit(file);
  return found;
}

function loopholeAt(node, checker, exported) {
  const isAny = (value) => checker.getTypeAtLocation(value).flags & ts.TypeFlags.Any;

  if (node.kind === ts.SyntaxKind.AnyKeyword) return '`any` hides mistakes.';
  if (ts.isModuleDeclaration(node)) return 'An example may not declare a module or a global.';
  if (isDeclared(node) && exported.has(node.name.text)) {
    return `Import ${node.name.text} from the package, rather than declare it.`;
  }
  const used = usedValue(node);
  if (used && isAny(used)) return `${used.getText()} is typed \`any\`, so its use is not checked.`;
  return undefined;
}

function isDeclared(node) {
  return node.name && ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Ambient;
}

/** The value whose members `node` reads, or that it calls. */
function usedValue(node) {
  if (ts.isObjectBindingPattern(node)) return node;
  const uses =
    ts.isPropertyAccessExpression(node) ||
    ts.isElementAccessExpression(node) ||
    ts.isCallOrNewExpression(node);
  // `import(…)` looks like a call, but the keyword has no type.
  return uses && node.expression.kind !== ts.SyntaxKind.ImportKeyword ? node.expression : undefined;
}
