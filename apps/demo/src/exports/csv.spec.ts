import { toCsv } from './csv.js';

describe('toCsv', () => {
  it('keeps commas, quotes and line breaks inside their cell', () => {
    expect(toCsv([['a,b', 'say "hi"', 'one\r\ntwo'], [-5]])).toBe(
      '"a,b","say ""hi""","one\r\ntwo"\r\n-5\r\n',
    );
  });

  it.each(['=1+1', '+1', '-1', '@A1', ' =1', '\t=1', '\r=1', '＝1'])('marks %j as text', (cell) => {
    expect(toCsv([[cell]])).toBe(`"'${cell}"\r\n`);
  });

  it('leaves a sign inside a name alone', () => {
    expect(toCsv([['Pick-and-Pack']])).toBe('"Pick-and-Pack"\r\n');
  });
});
