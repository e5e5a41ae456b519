import { readdirSync, readFileSync } from 'node:fs';
import { McpErrorCode } from 'nestjs-mcp-modules';
import { remark } from 'remark';
import ts from 'typescript';
import { visit } from 'unist-util-visit';
import { createProgram, exportsOf } from '../../scripts/docs/program.js';

const docs = new URL('../../docs/', import.meta.url);

/** The words that the manual sets as code. In prose, `text` or `name` would match by chance. */
function namesInManual(): Set<string> {
  const names = new Set<string>();
  // That page names another library's options too.
  const pages = readdirSync(docs).filter((name) => name.endsWith('.md') && name !== 'migrating.md');
  for (const page of pages) {
    visit(remark.parse(readFileSync(new URL(page, docs))), (node) => {
      if (node.type !== 'code' && node.type !== 'inlineCode') return;
      for (const word of node.value.split(/\W+/)) names.add(word);
    });
  }
  return names;
}

describe('the manual', () => {
  const named = namesInManual();
  const program: ts.Program = createProgram();
  const checker = program.getTypeChecker();
  const exported: { name: string; symbol: ts.Symbol }[] = exportsOf(program);

  it('names every exported value', () => {
    const values = exported
      .filter(({ symbol }) => symbol.flags & ts.SymbolFlags.Value)
      .map(({ name }) => name);

    expect(values).toEqual(expect.arrayContaining(['McpTool', 'McpRedisModule']));
    expect(values.filter((name) => !named.has(name))).toEqual([]);
  });

  it('names every option and limit', () => {
    const options = exported
      .filter(({ name }) => name.endsWith('Options') || name === 'McpLimits')
      .flatMap(({ name, symbol }) =>
        checker
          .getPropertiesOfType(checker.getDeclaredTypeOfSymbol(symbol))
          .map((member) => [name, member.name] as const),
      );

    expect(options).toContainEqual(['McpLimits', 'bodyBytes']);
    expect(options).toContainEqual(['McpToolOptions', 'description']);
    expect(options.filter(([, member]) => !named.has(member))).toEqual([]);
  });

  it('gives every error code its number', () => {
    const rows = readFileSync(new URL('reference.md', docs), 'utf8').replace(/ +/g, ' ');

    for (const [name, code] of Object.entries(McpErrorCode)) {
      expect(rows).toContain(`| \`${name}\` | ${code} |`);
    }
  });
});
