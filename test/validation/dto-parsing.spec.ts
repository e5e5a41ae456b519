import { ApiProperty } from '@nestjs/swagger';
import { Expose, plainToInstance, Transform, Type } from 'class-transformer';
import * as v from 'class-validator';
import { Address } from './dtos.js';
import { withDto } from './support.js';

describe('the instance that a method gets', () => {
  it('has nothing undeclared, at any depth', () => {
    class Base {
      @v.Allow() get total(): number {
        return 1;
      }
      @Expose() save() {
        return 'saved';
      }
    }
    class Dto extends Base {
      @v.ValidateNested() home: Address;
      @Type(() => Address) others: Map<string, Address>;
      @v.IsObject() extra: Record<string, unknown>;
      role = 'user';
    }
    const stray = '"__proto__":{"x":1},"constructor":{"prototype":{"x":1}}';
    const address = `{"city":"a","verified":true,${stray}}`;
    const sent = `{"home":${address},"others":{"k":${address}},"extra":{"a":{${stray}}},"role":"admin","total":9,"save":1,${stray}}`;
    return withDto(Dto, async ({ accept, schema }) => {
      const dto = await accept(JSON.parse(sent));
      const clean = { city: 'a!', verified: false };
      expect(Object.keys(schema.properties)).toEqual(['home', 'extra', 'others']);
      expect(dto).toBeInstanceOf(Dto);
      expect(dto.home).toBeInstanceOf(Address);
      expect(dto).toEqual({
        home: clean,
        others: new Map([['k', clean]]),
        extra: { a: {} },
        role: 'user',
      });
      expect([dto.total, dto.save(), dto.x]).toEqual([1, 'saved', undefined]);
    });
  });

  it('is transformed once, and stays clean whatever a transform returns', () => {
    class Dto {
      @Type(() => Address) @Transform(({ value }) => value) typed: Address;
      @Transform(({ value }) => plainToInstance(Address, value)) made: Address;
      @Transform(({ value }) => JSON.parse(value)) parsed: Address;
      @Transform(({ value }) => value.split(',')) @v.IsString({ each: true }) tags: string[];
      @ApiProperty({ type: String }) @Transform(({ value }) => value === 'yes') agreed: boolean =
        false;
      @Expose() @Transform(({ value }) => value ?? 'en') @v.IsString() locale: string;
    }
    return withDto(
      Dto,
      async ({ accept, schema }) => {
        const address = { city: 'a', verified: true, more: 1 };
        const sent = {
          typed: address,
          made: address,
          parsed: JSON.stringify(address),
          tags: 'a,b',
          agreed: 'yes',
        };
        const clean = { city: 'a!', verified: false };
        expect(await accept(sent)).toEqual({
          typed: clean,
          made: clean,
          parsed: clean,
          tags: ['a', 'b'],
          agreed: true,
          locale: 'en',
        });
        expect(schema.properties.agreed.type).toBe('string');
        expect(schema.required).toEqual(['tags']);
      },
      { mcp: { strictArguments: true } },
    );
  });

  it('is checked where a transform makes a DTO of text', () => {
    class Dto {
      @ApiProperty({ type: String })
      @Transform(({ value }) => plainToInstance(Address, JSON.parse(value)))
      @v.ValidateNested({ message: 'is no address' })
      home: Address;
      @v.IsOptional() @v.ValidateNested({ each: true }) @Type(() => Address) past: Address[] | null;
      @v.ValidateIf((dto) => dto.past) @v.ValidateNested() @Type(() => Address) last?: Address;
    }
    return withDto(Dto, async ({ accept, refuse, schema }) => {
      const home = '{"city":"a","verified":true}';
      expect(schema.properties.home.type).toBe('string');
      expect(await accept({ home })).toEqual({ home: { city: 'a!', verified: false } });
      expect(await refuse({ home: '{}' })).toEqual(['home.city: city must be a string']);
      expect(await refuse({ home: '1' })).toContain('home: is no address');
      expect(await refuse({ home, past: [], last: null })).toEqual(['last: must be an object']);
    });
  });

  it('takes the class that a discriminator names', () => {
    class Cat {
      @v.IsInt() lives: number;
    }
    class Dog {
      @v.IsBoolean() good: boolean;
    }
    class Dto {
      @v.ValidateNested()
      @Type(() => Object, {
        discriminator: {
          property: 'kind',
          subTypes: [
            { name: 'cat', value: Cat },
            { name: 'dog', value: Dog },
          ],
        },
      })
      pets: (Cat | Dog)[];
    }
    return withDto(Dto, async ({ accept, refuse, schema }) => {
      expect(schema.properties.pets.items.anyOf[1].required).toEqual(['kind', 'good']);
      expect((await accept({ pets: [{ kind: 'dog', good: true, lives: 1 }] })).pets).toStrictEqual([
        Object.assign(new Dog(), { good: true }),
      ]);
      expect(await refuse({ pets: [{ kind: 'cat' }, { kind: 'eel' }] })).toEqual([
        'pets[0].lives: lives must be an integer number',
        'pets[1].kind: must be one of "cat", "dog"',
      ]);
    });
  });
});
