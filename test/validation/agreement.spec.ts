import { fullFormats } from 'ajv-formats/dist/formats.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { plainToInstance, Type } from 'class-transformer';
import * as v from 'class-validator';
import fc from 'fast-check';
import { McpArgs, McpTool } from 'nestjs-mcp-modules';
import { IsNotBlank } from 'nestjs-mcp-modules/validation';
import { withApp } from '../support/app.js';
import { rpc } from '../support/wire.js';
import { errorOf, imports } from './support.js';

const SEED = 20_260_728;
const UUID = '3f2b8c1e-9d4a-4b6f-8a2e-1c5d7e9f0a3b';

type Constraint = (options?: v.ValidationOptions) => PropertyDecorator;

/** JSON Schema can say all of each `exact` constraint, and only a part of each `partial` one. */
const KINDS: {
  type: unknown;
  base: Constraint;
  exact: Constraint[];
  partial: Constraint[];
  values: unknown[];
}[] = [
  {
    type: String,
    base: v.IsString,
    exact: [
      v.IsNotEmpty,
      IsNotBlank,
      (o) => v.MinLength(2, o),
      (o) => v.MaxLength(3, o),
      (o) => v.Length(1, 4, o),
      (o) => v.Matches(/^[a-z]+$/, o),
      (o) => v.Matches(/b/, o),
      (o) => v.Contains('.', o),
      (o) => v.NotContains('c', o),
      (o) => v.IsIn(['ab', 'abc', ''], o),
      (o) => v.IsNotIn(['ab'], o),
      (o) => v.IsAlphanumeric(undefined, o),
    ],
    partial: [
      (o) => v.Matches(/^ab$/i, o),
      (o) => v.Matches(/^.{2}$/, o),
      (o) => v.IsEmail({}, o),
      (o) => v.IsUrl({}, o),
      (o) => v.IsUUID(4, o),
      (o) => v.IsDateString({}, o),
      (o) => v.MinLength(9, { ...o, validateIf: () => false }),
    ],
    values: [
      '',
      ' ',
      'a',
      'ab',
      'AB',
      'abc',
      'a.b',
      'abcde',
      '😀',
      '😀😀',
      'é@example.com',
      'example.com',
      '2026-03',
      UUID,
    ],
  },
  {
    type: Number,
    base: (o) => v.IsNumber({}, o),
    exact: [
      v.IsInt,
      v.IsPositive,
      v.IsNegative,
      (o) => v.Min(1, o),
      (o) => v.Min(2, { ...o, groups: ['some'] }),
      (o) => v.Max(4, o),
      (o) => v.IsDivisibleBy(2, o),
      (o) => v.IsEnum({ Low: 1, High: 4, 1: 'Low', 4: 'High' }, o),
      (o) => v.NotEquals(2, o),
    ],
    partial: [(o) => v.IsNumber({ maxDecimalPlaces: 1 }, o)],
    values: [-2, 0, 0.25, 1, 1.5, 2, 3, 4, 5],
  },
  {
    type: Boolean,
    base: v.IsBoolean,
    exact: [(o) => v.Equals(true, o)],
    partial: [],
    values: [true, false],
  },
];
const ON_ARRAYS = [v.ArrayNotEmpty(), v.ArrayMinSize(2), v.ArrayMaxSize(2), v.ArrayUnique()];

interface Generated {
  decorators: PropertyDecorator[];
  type: unknown;
  exact: boolean;
  values: fc.Arbitrary<unknown>;
}

const few = <T>(list: T[], maxLength: number) =>
  fc.shuffledSubarray(list, { maxLength: Math.min(maxLength, list.length) });
const mostly = (usual: fc.Arbitrary<unknown>, ...odd: unknown[]) =>
  fc.oneof({ weight: 9, arbitrary: usual }, { weight: 1, arbitrary: fc.constantFrom(...odd) });

const scalar = fc.constantFrom(...KINDS).chain((kind) =>
  fc
    .tuple(
      few(kind.exact, 2),
      fc.oneof(fc.constant([]), few(kind.partial, 1)),
      fc.option(few(ON_ARRAYS, 2), { freq: 2 }),
    )
    .map(([exact, partial, onArray]): Generated => {
      const own = [kind.base, ...exact, ...partial].map((make) => make({ each: onArray !== null }));
      const value = mostly(fc.constantFrom(...kind.values), 'x', 7, true, null, {});
      return {
        decorators: onArray ? [v.IsArray(), ...onArray, ...own] : own,
        type: onArray ? Array : kind.type,
        exact: partial.length === 0,
        values: onArray ? fc.array(value, { maxLength: 3 }) : value,
      };
    }),
);

function dto(depth: number): fc.Arbitrary<Generated> {
  const nested = () =>
    dto(depth - 1).map((inner) => ({
      ...inner,
      decorators: [v.IsObject(), v.ValidateNested(), Type(() => inner.type as any)],
    }));
  const presence = fc.constantFrom('required', 'required', 'optional', 'optional', 'conditional');
  const property = fc.tuple(depth > 0 ? fc.oneof(scalar, scalar, nested()) : scalar, presence);
  return fc.array(property, { minLength: 1, maxLength: 2 }).map((properties) => {
    class Dto {}
    properties.forEach(([{ decorators, type }, presence], index) => {
      Reflect.defineMetadata('design:type', type, Dto.prototype, `p${index}`);
      const extra = {
        optional: [v.IsOptional()],
        conditional: [
          v.ValidateIf(
            (_, value) =>
              ![undefined, 'a', 5].includes(value) ||
              (type !== value?.constructor && value !== undefined),
          ),
        ],
      }[presence];
      for (const decorate of [...decorators, ...(extra ?? [])])
        decorate(Dto.prototype, `p${index}`);
    });
    const values = properties.map(([{ values }], index) => [
      `p${index}`,
      mostly(values, undefined, null, 'x'),
    ]);
    return {
      decorators: [],
      type: Dto,
      exact: properties.every(([{ exact }, presence]) => exact && presence !== 'conditional'),
      values: fc.record(Object.fromEntries(values)),
    };
  });
}

it('lists a schema that accepts what class-validator does, and refuses what it can express', async () => {
  const dtos = fc.sample(dto(1), { seed: SEED, numRuns: 150 });
  const providers = dtos.map(({ type }, index) => {
    class Tool {
      @McpTool({ name: `t${index}` })
      run(@McpArgs(type as any) _args: object) {}
    }
    return Tool;
  });
  const ajv = new Ajv2020({ strict: false, logger: false, formats: fullFormats });
  const seen = { accepted: 0, refusedExactly: 0 };

  await withApp({ imports, providers, mcp: { strictArguments: true } }, async ({ url }) => {
    const { tools } = (await rpc(url, 'tools/list')).result;
    for (const [index, { type, exact, values }] of dtos.entries()) {
      const schema = tools.find(({ name }) => name === `t${index}`).inputSchema;
      const listedAccepts = ajv.compile(schema);
      const served = { true: 0, false: 0 };
      for (const sample of fc.sample(values, { seed: SEED + index, numRuns: 60 })) {
        const value = JSON.parse(JSON.stringify(sample));
        const valid = v.validateSync(plainToInstance(type as any, value) as object).length === 0;
        const about = JSON.stringify({ schema, value });
        if (valid || exact) {
          expect([about, listedAccepts(value)]).toEqual([about, valid]);
          seen[valid ? 'accepted' : 'refusedExactly']++;
        }
        if (served[`${valid}`]++ < 3) {
          expect([about, (await errorOf(url, `t${index}`, value)) === undefined]).toEqual([
            about,
            valid,
          ]);
        }
      }
    }
  });
  expect(seen.accepted).toBeGreaterThan(1000);
  expect(seen.refusedExactly).toBeGreaterThan(1000);
}, 120_000);
