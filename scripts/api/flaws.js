import ts from 'typescript';

const hasAny = (node) => node.kind === ts.SyntaxKind.AnyKeyword || ts.forEachChild(node, hasAny);

/** What no report may hold: an export without a doc comment, and `any`. */
export function findFlaws(report) {
  const [, code] = /^```ts$(.*)^```$/ms.exec(report);
  const file = ts.createSourceFile('report.d.ts', code, ts.ScriptTarget.Latest, true);

  return file.statements.flatMap((statement) => {
    const name = (statement.declarationList?.declarations[0] ?? statement).name?.text;
    const isExported = ts.getCombinedModifierFlags(statement) & ts.ModifierFlags.Export;
    const remarks = code.slice(statement.getFullStart(), statement.getStart());
    const flaws = [];
    if (isExported && remarks.includes('(undocumented)')) flaws.push(`${name} has no doc comment.`);
    if (hasAny(statement)) flaws.push(`${name} uses \`any\`.`);
    return flaws;
  });
}
