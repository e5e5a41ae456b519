import type TypeScript from 'typescript';
import type { Additions } from './additions.js';
import { CannotEditError } from './cannot-edit.js';
import type { CodeStyle } from './code-style.js';
import { pathOf } from './sources.js';
import { findAll, findDecorator } from './syntax.js';
import { ts } from './typescript.js';

type List = TypeScript.ObjectLiteralExpression | TypeScript.ArrayLiteralExpression;

/** The text of the root module's file with the additions. Nothing but white space is removed. */
export function editModule(
  root: TypeScript.ClassDeclaration,
  additions: Additions,
  style: CodeStyle,
): string {
  const file = root.getSourceFile();
  const taken = findAll(file, ts.isIdentifier).find(({ text }) => additions.names.includes(text));
  if (taken) throw new CannotEditError(`${pathOf(root)} already uses the name ${taken.text}`);
  const metadata = findDecorator(root, 'Module')?.arguments[0];
  if (
    !metadata ||
    !ts.isObjectLiteralExpression(metadata) ||
    // A spread or a computed key could hold `imports`.
    metadata.properties.some(({ name }) => !name || ts.isComputedPropertyName(name))
  ) {
    throw new CannotEditError(`the @Module of ${pathOf(root)} is not given a plain object`);
  }
  const lastImport = file.statements
    .filter(ts.isImportDeclaration)
    .findLast(({ end }) => end <= root.pos);
  if (!lastImport) throw new CannotEditError(`${pathOf(root)} has no import above the module`);

  // Each step changes only what follows the opening brace, so the object is found there again.
  const objectIn = (text: string): TypeScript.ObjectLiteralExpression =>
    findAll(
      ts.createSourceFile(file.fileName, text, ts.ScriptTarget.Latest, true),
      ts.isObjectLiteralExpression,
    ).find((object) => object.getStart() === metadata.getStart())!;
  const arrayIn = (text: string): TypeScript.ArrayLiteralExpression => {
    const property = importsOf(objectIn(text));
    const value = property && ts.isPropertyAssignment(property) && property.initializer;
    if (value && ts.isArrayLiteralExpression(value)) return value;
    throw new CannotEditError(`"imports" in ${pathOf(root)} is not written as an array`);
  };

  let text = breakLines(metadata, style);
  if (!importsOf(metadata)) text = addEmptyImports(objectIn(text), style);
  text = breakLines(arrayIn(text), style);
  text = append(arrayIn(text), additions.modules, style);
  // After the others, so that the app's files load in the order that they did.
  const end = ts.getTrailingCommentRanges(text, lastImport.end)?.at(-1)?.end ?? lastImport.end;
  const after = /^[ \t]*\r?\n/.test(text.slice(end)) ? '' : style.newline;
  return insert(text, end, style.newline + additions.imports.join(style.newline) + after);
}

function importsOf(
  object: TypeScript.ObjectLiteralExpression,
): TypeScript.ObjectLiteralElementLike | undefined {
  return object.properties.findLast(({ name }) => /^['"]?imports['"]?$/.test(name!.getText()));
}

function itemsOf(list: List): TypeScript.NodeArray<TypeScript.Node> {
  return ts.isArrayLiteralExpression(list) ? list.elements : list.properties;
}

function insert(text: string, position: number, addition: string): string {
  return text.slice(0, position) + addition + text.slice(position);
}

function lineStart(text: string, position: number): number {
  return text.lastIndexOf('\n', position - 1) + 1;
}

function indentAt(text: string, position: number): string {
  return /^[ \t]*/.exec(text.slice(lineStart(text, position)))![0];
}

/** Gives the closing bracket a line of its own, and each item too if the list was on one line. */
function breakLines(list: List, style: CodeStyle): string {
  let { text } = list.getSourceFile();
  const items = itemsOf(list);
  const outer = indentAt(text, list.getStart());
  const beginsLine = (position: number): boolean =>
    text.slice(lineStart(text, position), position).trim() === '';
  const breakAt = (position: number, indent: string): void => {
    if (beginsLine(position)) return;
    text = text.slice(0, position).trimEnd() + style.newline + indent + text.slice(position);
  };
  if (beginsLine(list.end - 1)) return text;
  // From the end, so that the positions before it still hold.
  breakAt(list.end - 1, outer);
  const last = items.at(-1);
  if (last && !items.hasTrailingComma) text = insert(text, last.end, style.trailingComma);
  for (const item of items.toReversed()) {
    const start = item.getStart();
    // Its other lines move with it, unless a line break may be within a string.
    if (!beginsLine(start) && !/`|\\$/m.test(item.getText())) {
      const moved = item.getText().replace(/\n(?![\r\n])/g, `\n${style.indent}`);
      text = text.slice(0, start) + moved + text.slice(item.end);
    }
    breakAt(start, outer + style.indent);
  }
  return text;
}

/** As the first property, where Nest's own modules have it. */
function addEmptyImports(object: TypeScript.ObjectLiteralExpression, style: CodeStyle): string {
  const { text } = object.getSourceFile();
  const brace = object.getStart() + 1;
  const position = ts.getTrailingCommentRanges(text, brace)?.at(-1)?.end ?? brace;
  const comma = object.properties.length > 0 ? ',' : style.trailingComma;
  const indent = indentAt(text, brace) + style.indent;
  return insert(text, position, `${style.newline}${indent}imports: []${comma}`);
}

/** The closing bracket must begin its line. */
function append(list: List, lines: readonly string[], style: CodeStyle): string {
  const { text } = list.getSourceFile();
  const items = itemsOf(list);
  const indent = indentAt(text, list.end - 1) + style.indent;
  const added = lines.map((line) => indent + line + style.newline).join('');
  const longer = insert(text, lineStart(text, list.end - 1), added);
  const last = items.at(-1);
  return last && !items.hasTrailingComma ? insert(longer, last.end, ',') : longer;
}
