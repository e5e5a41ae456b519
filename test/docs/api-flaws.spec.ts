import { findFlaws } from '../../scripts/api/flaws.js';

const report = (...lines: string[]) => ['## API Report', '', '```ts', ...lines, '```'].join('\n');

describe('the flaws of an API report', () => {
  it('include an export without a doc comment', () => {
    const text = report(
      '// @public (undocumented)',
      'export const bare: 1;',
      '// @public',
      'export function explained(): void;',
      '// @public (undocumented)',
      'interface Unexported {}',
    );
    expect(findFlaws(text)).toEqual(['bare has no doc comment.']);
  });

  it('include `any` at any depth, exported or not, but not the word', () => {
    const text = report(
      'interface Inner { read(): Promise<any[]> }',
      "export function anyOf(any: 'any'): Inner;",
    );
    expect(findFlaws(text)).toEqual(['Inner uses `any`.']);
  });
});
