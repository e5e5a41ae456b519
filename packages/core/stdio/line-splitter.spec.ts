import { LineSplitter } from './line-splitter.js';

function split(input: string, chunkSize: number) {
  const seen: string[] = [];
  const lines = new LineSplitter(
    6,
    (line) => seen.push(line.toString()),
    () => seen.push('too long'),
  );
  const bytes = Buffer.from(input);
  for (let at = 0; at < bytes.length; at += chunkSize)
    lines.push(bytes.subarray(at, at + chunkSize));
  lines.endLine();
  return seen;
}

describe.each([1, 3, 100])('LineSplitter, with chunks of %i bytes', (size) => {
  it('finds the lines, skips blank ones and keeps an unfinished last one', () => {
    expect(split('é€\n\r\n \nlast', size)).toEqual(['é€', 'last']);
  });

  it('reports a line over the limit once, and goes on with the next', () => {
    expect(split('123456\n1234567890123456\nok\n', size)).toEqual(['123456', 'too long', 'ok']);
  });
});
