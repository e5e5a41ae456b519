import { toStandardJsonSchema } from '@valibot/to-json-schema';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { scope, type } from 'arktype';
import * as v from 'valibot';
import { z } from 'zod';
import { SchemaResolver } from '../schema-resolver.js';
import type { McpDeclaredType, McpSchema } from '../types.js';
import { formatPath } from '../values/violations.js';

const resolver = new SchemaResolver({ sources: [], maxDepth: 8, maxViolations: 50 });
const input = (type: McpDeclaredType): McpSchema => resolver.resolve({ type, usage: 'input' });

async function problems(schema: McpSchema, value: unknown): Promise<string[]> {
  const { violations = [] } = await schema.parse(value);
  return violations.map(({ path, message }) => `${formatPath(path)} ${message}`.trim());
}

describe.each<[string, McpDeclaredType]>([
  [
    'Zod',
    z.strictObject({
      email: z.email(),
      count: z.number().max(9),
      state: z.enum(['open', 'shut']),
      days: z.date().array(),
      big: z.bigint().optional(),
    }),
  ],
  [
    'Valibot',
    toStandardJsonSchema(
      v.strictObject({
        email: v.pipe(
          v.string(),
          v.email(),
          v.check((text) => text !== ''),
        ),
        count: v.pipe(v.number(), v.maxValue(9)),
        state: v.picklist(['open', 'shut']),
        days: v.array(v.pipe(v.date(), v.minValue(new Date(0)))),
        big: v.optional(v.bigint()),
      }),
    ),
  ],
  [
    'ArkType',
    type({
      email: 'string.email',
      count: 'number <= 9',
      state: "'open' | 'shut'",
      days: 'Date[]',
      'big?': 'bigint',
      '+': 'reject',
    }),
  ],
])('a schema of %s', (_name, declared) => {
  const schema = input(declared);
  const valid = { email: 'a@example.com', count: 1, state: 'open', days: [] };

  it('is listed portably', () => {
    expect(schema.jsonSchema).toMatchObject({
      type: 'object',
      properties: { state: { type: 'string' }, big: { type: 'string' } },
    });
    expect(schema.jsonSchema).toHaveProperty('properties.days.items', {
      type: 'string',
      format: 'date-time',
    });
    expect(JSON.stringify(schema.jsonSchema)).not.toMatch(/\$schema|\$ref|x-native/);
  });

  it('receives dates and BigInts, in a copy', () => {
    const sent = { ...valid, days: ['2026-03-01'], big: '12' };
    expect(schema.parse(sent)).toEqual({
      value: { ...valid, days: [new Date('2026-03-01')], big: 12n },
    });
    expect(sent.days).toEqual(['2026-03-01']);
  });

  it('names the form of a date, once', async () => {
    expect(await problems(schema, { ...valid, days: ['03/01/2026'] })).toEqual([
      expect.stringMatching(/^days\[0\] .*YYYY-MM-DD/),
    ]);
  });

  it('reports missing and undeclared properties by path', async () => {
    const found = await problems(schema, { email: valid.email, count: 1, extra: 1 });
    expect(found.sort()).toEqual(['days is required', 'extra is not allowed', 'state is required']);
  });

  it('never quotes a rejected value', async () => {
    const found = await problems(schema, {
      email: 'hunter"2',
      count: 4711,
      state: 'hunter3',
      days: 'hunter4',
    });
    expect(found).toHaveLength(4);
    expect(found.join()).not.toMatch(/hunter|4711|redacted/);
  });

  it('is coerced like any other', () => {
    expect(
      resolver
        .coercing(schema, 'full')
        .parse({ ...valid, count: '1', state: 'OPEN', days: '[]', big: '' }),
    ).toEqual({ value: valid });
  });
});

describe('messages that the app wrote', () => {
  it.each<[McpDeclaredType, unknown, string]>([
    [
      z.string().refine(() => false, { error: ({ input }) => `${String(input)} is taken` }),
      'bob',
      '[redacted] is taken',
    ],
    [z.string().refine(() => false, 'Name taken'), 'a', 'Name taken'],
    [
      z
        .object({ a: z.string() })
        .refine(() => false, { error: ({ input }) => JSON.stringify(input) }),
      { a: 'hunter2' },
      '{"a":"[redacted]"}',
    ],
    [z.object({ a: z.string('Say who') }), {}, 'a Say who'],
    [
      toStandardJsonSchema(v.number(({ received }) => `Not ${received}`)),
      'hunter2',
      'Not "[redacted]"',
    ],
    [
      type('string').narrow((text, context) => context.mustBe(`other than ${text}`)),
      'hunter2',
      'must be other than [redacted]',
    ],
  ])('are kept, less the value (%#)', async (declared, value, expected) => {
    expect(await problems(input(declared), value)).toEqual([expected]);
  });

  it('drops the "(was ...)" of ArkType 2', async () => {
    const issues = [{ message: 'must be even (was 4711)', expected: 'even', code: 'divisor' }];
    const older = { '~standard': { ...type('number')['~standard'], validate: () => ({ issues }) } };
    expect(await problems(input(older), 4711)).toEqual(['must be even']);
  });
});

describe('listing', () => {
  it('takes the side that the usage names', () => {
    const length = z
      .string()
      .transform((text) => text.length)
      .pipe(z.number());
    expect(input(length).jsonSchema).toEqual({ type: 'string' });
    expect(resolver.resolve({ type: length, usage: 'output' }).jsonSchema).toEqual({
      type: 'number',
    });
  });

  it('inlines what is not recursive', () => {
    const money = z.number().meta({ id: 'Money' });
    const { jsonSchema } = input(z.object({ net: money, gross: money.describe('With tax') }));
    expect(jsonSchema.properties).toMatchObject({
      net: { type: 'number' },
      gross: { type: 'number', description: 'With tax' },
    });
    expect(JSON.stringify(jsonSchema)).not.toMatch(/\$ref|\$defs/);
  });

  const zodTree: z.ZodType = z.object({ at: z.date(), children: z.lazy(() => zodTree.array()) });
  const valibotTree: v.GenericSchema = v.object({
    at: v.date(),
    children: v.array(v.lazy(() => valibotTree)),
  });

  it.each<McpDeclaredType>([
    zodTree,
    toStandardJsonSchema(valibotTree),
    scope({ tree: { at: 'Date', children: 'tree[]' } }).export().tree,
  ])('keeps a recursive type whole (%#)', (tree) => {
    const at = '2026-03-01T00:00:00Z';
    const accepts = new Ajv2020({ validateFormats: false }).compile(input([tree]).jsonSchema);
    expect(input(tree).jsonSchema.type).toBe('object');
    expect(accepts([{ at, children: [{ at, children: [] }] }])).toBe(true);
    expect(accepts([{ at, children: [{ at }] }])).toBe(false);
    expect(input(tree).parse({ at, children: [{ at, children: [] }] })).toMatchObject({
      value: { children: [{ at: new Date(at) }] },
    });
  });

  it('always has items and typed enums, and nothing of OpenAPI', () => {
    expect(input(type('unknown[]')).jsonSchema).toEqual({ type: 'array', items: {} });
    expect(input(z.literal([1, 'a'])).jsonSchema.type).toEqual(['integer', 'string']);
    expect(input(z.string().meta({ example: 'a', nullable: true })).jsonSchema).toEqual({
      anyOf: [{ type: 'string', examples: ['a'] }, { type: 'null' }],
    });
  });

  it('names the fix for what cannot be listed', () => {
    expect(() => input(v.string())).toThrow('toStandardJsonSchema()');
    expect(() => input(z.object({ a: z.map(z.string(), z.string()) }))).toThrow(
      'map has no JSON type',
    );
  });
});

describe('parsing', () => {
  it('validates once and gives the output', async () => {
    let runs = 0;
    const schema = input(z.object({ n: z.number().transform((n) => n + ++runs) }));
    expect(await resolver.coercing(schema, 'full').parse({ n: '1' })).toEqual({ value: { n: 2 } });
    expect(runs).toBe(1);
  });

  it.each<[string, (check: () => Promise<never>) => z.ZodType]>([
    ['refinement', (check) => z.string().refine(check)],
    ['transform', (check) => z.string().transform(check).optional()],
    ['codec', (check) => z.codec(z.string(), z.string(), { decode: check, encode: check })],
    ['lazy refinement', (check) => z.lazy(() => z.string().superRefine(check))],
  ])('runs an asynchronous %s once, so that no rejection goes unhandled', async (_name, make) => {
    let runs = 0;
    const field = make(() => Promise.reject(new Error(`down ${++runs}`)));
    const schema = input(z.object({ all: z.array(z.union([z.null(), field])) }));
    await expect(schema.parse({ all: ['a'] })).rejects.toThrow('down 1');
    expect(runs).toBe(1);
  });

  it('leaves alone what is not meant as a date', () => {
    const schema = input(
      z.object({ text: z.iso.datetime(), until: z.date().or(z.literal('never')).nullable() }),
    );
    const text = '2026-03-01T00:00:00Z';
    for (const until of ['never', null])
      expect(schema.parse({ text, until })).toEqual({ value: { text, until } });
  });

  it('refuses a date that coercion would guess at', async () => {
    expect(await problems(input(z.coerce.date()), '03/01/2026')).toHaveLength(1);
  });

  it('keeps a flood of wrong items from the library', async () => {
    let seen = 0;
    const schema = input(z.array(z.preprocess((item) => (seen++, item), z.string())));
    expect(await problems(schema, new Array(100_000).fill(0))).toHaveLength(51);
    expect(seen).toBe(0);
    expect(await problems(schema, new Array(20_000).fill('a'))).toEqual([]);
  });

  it('does so under a union too', async () => {
    let seen = 0;
    const counted = z.preprocess((item) => (seen++, item), z.string());
    const schema = input(z.union([counted.array(), z.boolean().array()]));
    expect(await problems(schema, new Array(100_000).fill(0))).toEqual([
      'must match one of the allowed forms',
    ]);
    expect(seen).toBe(0);
  });
});

describe('a string with a pattern that is far too long', () => {
  const pattern = /^\S+@\S+$/;
  const email = z.string().trim().max(20).regex(pattern);
  const long = `${'@.'.repeat(200)} x`;

  it.each<[string, McpDeclaredType]>([
    ['Zod', z.object({ to: z.array(email.nullable()) })],
    ['Zod, with two patterns', z.object({ to: z.array(email.regex(/@/)) })],
    [
      'Valibot',
      toStandardJsonSchema(
        v.object({ to: v.array(v.pipe(v.string(), v.maxLength(20), v.regex(pattern))) }),
      ),
    ],
    ['ArkType', type({ to: type('string <= 20').and(pattern).array() })],
  ])('is refused before %s runs the pattern', async (_, schema) => {
    expect(await problems(input(schema), { to: ['a@b', long] })).toEqual([
      'to[1] must have at most 20 characters',
    ]);
  });

  it.each<[string, McpDeclaredType, string]>([
    ['it is only padded', email, `a@b${' '.repeat(100)}`],
    ['another member of a union takes it', z.union([email, z.string()]), long],
    [
      'the pattern is of another string',
      z.union([z.object({ email }), z.preprocess(() => 'cut', z.string().max(20))]),
      long,
    ],
  ])('is left to the library if %s', async (_, schema, value) => {
    expect(await problems(input(schema), value)).toEqual([]);
  });

  /** A string of at most 20 characters, and the lengths that its pattern was run on. */
  function watched(bounded = z.string().max(20)) {
    const lengths: number[] = [];
    const regex = new RegExp(pattern);
    regex.test = (text) => (lengths.push(text.length), pattern.test(text));
    return { slow: bounded.regex(regex), lengths };
  }
  const padded = `${'\n'.repeat(3000)}a@b${' '.repeat(3000)}`;

  it('passes with any padding if the schema trims it', async () => {
    expect(await input(z.object({ email })).parse({ email: padded })).toEqual({
      value: { email: 'a@b' },
    });
  });

  it('is refused for its padding if the schema does not trim, and the pattern sees little of it', async () => {
    const { slow, lengths } = watched();
    expect(await problems(input(slow), padded)).toContainEqual(expect.stringContaining('20'));
    expect(Math.max(...lengths)).toBeLessThan(50);
    expect(await problems(input(z.string().max(20).regex(/@/)), padded)).toHaveLength(1);
  });

  it('is refused as a key, unless it is only padded', async () => {
    const { slow, lengths } = watched();
    const [problem] = await problems(input(z.record(slow, z.number())), { [long]: 1 });
    expect(lengths).toEqual([]);
    expect(problem).toContain('is not an allowed name: it must have at most 20 characters');
    expect(await input(z.record(email, z.number())).parse({ [padded]: 1 })).toEqual({
      value: { 'a@b': 1 },
    });
  });

  const mail = (to: z.ZodType) => z.object({ kind: z.literal('mail'), to });
  const none = z.object({ kind: z.literal('none') });

  it('is refused in an object that is no member of its union', async () => {
    const { slow, lengths } = watched();
    const found = await problems(input(z.union([mail(slow), none])), { kind: 'x', to: long });
    expect(lengths).toEqual([]);
    expect(found).toEqual(['to must have at most 20 characters']);
  });

  it.each<[string, McpDeclaredType, object]>([
    ['a loose record', z.looseRecord(email, z.number()), { [long]: 1 }],
    ['a loose record of a union', z.looseRecord(email.or(email.min(1)), z.number()), { [long]: 1 }],
    ['an intersection', z.looseObject({}).and(z.record(email, z.number())), { [long]: 1 }],
    [
      'another record',
      z.record(email, z.number()).or(z.record(z.string(), z.number())),
      { [long]: 1 },
    ],
    ['a member that drops it', z.union([mail(email), none]), { kind: 'none', to: long }],
    [
      'a member that catches any tag',
      z.union([mail(email), z.object({ kind: z.literal('none').catch('none') })]),
      { kind: 'x', to: long },
    ],
  ])('passes where %s takes it', async (_, schema, value) => {
    expect(await problems(input(schema), value)).toEqual([]);
  });

  it.each<[(slow: z.ZodType) => McpDeclaredType, unknown]>([
    [(slow) => z.union([mail(slow), none]), { kind: 'none', to: long }],
    [
      (to) => z.union([z.object({ to, subject: z.string() }), z.object({ id: z.number() })]),
      { id: 1, to: long },
    ],
    [(slow) => z.union([slow, z.uuid()]), long],
  ])('is kept from the pattern by abort where a union may take it (%#)', async (union, value) => {
    const { slow, lengths } = watched(z.string().max(20, { abort: true }));
    await input(union(slow)).parse(value);
    expect(lengths).toEqual([]);
  });
});
