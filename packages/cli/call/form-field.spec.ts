import { FormField } from './form-field.js';

const titled = [
  { const: 'r', title: 'Red' },
  { const: 'g', title: 'Green' },
];
const read = (schema: object, line: string) => new FormField('a', schema, false).read(line);

it.each([
  [{ type: 'string' }, ' 007 ', '007'],
  [{ type: 'string' }, '', undefined],
  [{ type: 'number', default: 0 }, '', 0],
  [{ type: 'number' }, '-1.5', -1.5],
  [{ type: 'boolean' }, 'No', false],
  [{ type: 'string', oneOf: titled }, 'green', 'g'],
  [{ type: 'string', enum: ['r'], enumNames: ['Red'] }, 'Red', 'r'],
  [{ type: 'string', enum: ['a', 'A'] }, 'A', 'A'],
  [{ type: 'array', items: { anyOf: titled } }, 'red, g, r', ['r', 'g']],
])('reads %j from %j', (schema, line, value) => {
  expect(read(schema, line)).toEqual({ value });
});

it.each([
  [{ type: 'number' }, '4x', 'must be a number'],
  [{ type: 'integer' }, '1.5', 'must be integer'],
  [{ type: 'integer' }, '9007199254740993', 'must be a whole number'],
  [{ type: 'boolean' }, 'perhaps', 'must be yes or no'],
  [{ type: 'string', format: 'date' }, '2026-02-30', 'must match format "date"'],
  [{ type: 'string', minLength: 3 }, 'ab', 'fewer than 3'],
  [{ type: 'string', enum: ['ab', 'AB'] }, 'Ab', 'must be one of ab, AB'],
  [{ type: 'array', items: { anyOf: titled } }, 'red, blue', 'any of r = Red, g = Green'],
  [{ type: 'array', items: { anyOf: titled }, maxItems: 1 }, 'r,g', 'more than 1'],
])('refuses for %j the line %j', (schema, line, words) => {
  expect(read(schema, line)).toEqual({ problem: expect.stringContaining(words) });
});

it('shows what a field takes', () => {
  const schema = { type: 'string', title: 'Colour', oneOf: titled, default: 'r' };
  expect(new FormField('a', schema, true).prompt()).toBe(
    'Colour (one of r = Red, g = Green; default: r):',
  );
});
