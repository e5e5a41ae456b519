import {
  TransformationType,
  type ExposeMetadata,
  type TransformMetadata,
  type TypeHelpOptions,
  type TypeMetadata,
} from 'class-transformer';
// @ts-expect-error It has no types, and is the only way to the metadata. Nest's mapped types use it too.
import { defaultMetadataStorage } from 'class-transformer/cjs/storage.js';
import { prototypeChain, type Class } from '../values.js';
import type { Field, Usage } from './model.js';

type Table = ReadonlyMap<unknown, ReadonlyMap<unknown, unknown>>;

const storage = defaultMetadataStorage as {
  readonly _exposeMetadatas: Table;
  readonly _typeMetadatas: Table;
  readonly _transformMetadatas: Table;
  findExposeMetadata(type: Class, property: string): ExposeMetadata | undefined;
  findTypeMetadata(type: Class, property: string): TypeMetadata | undefined;
  findTransformMetadatas(
    type: Class,
    property: string,
    direction: TransformationType,
  ): TransformMetadata[];
  getExposedProperties(type: Class, direction: TransformationType): string[];
  getExcludedProperties(type: Class, direction: TransformationType): string[];
  getStrategy(type: Class): 'excludeAll' | 'exposeAll' | 'none';
};

/** What class-transformer, given no groups, does with one property. */
export interface Transformation extends Pick<Field, 'name' | 'exposed' | 'transforms'> {
  readonly excluded: boolean;
  readonly type: TypeMetadata | undefined;
}

/** The properties that have `@Type`, `@Transform` or `@Expose`. */
export function transformedProperties(type: Class): string[] {
  const tables = [storage._exposeMetadatas, storage._typeMetadatas, storage._transformMetadatas];
  return prototypeChain(type.prototype)
    .reverse()
    .flatMap(({ constructor }) =>
      tables.flatMap((table) => [...(table.get(constructor)?.keys() ?? [])]),
    )
    .filter((property) => typeof property === 'string');
}

export function transformationOf(type: Class, property: string, usage: Usage): Transformation {
  const direction =
    usage === 'input' ? TransformationType.PLAIN_TO_CLASS : TransformationType.CLASS_TO_PLAIN;
  const expose = storage.findExposeMetadata(type, property)?.options;
  const exposed = storage.getExposedProperties(type, direction).includes(property);
  return {
    name: expose?.name ?? property,
    exposed,
    excluded:
      storage.getExcludedProperties(type, direction).includes(property) ||
      (storage.getStrategy(type) === 'excludeAll' && !exposed) ||
      Boolean(expose?.groups?.length),
    type: storage.findTypeMetadata(type, property),
    transforms: storage
      .findTransformMetadatas(type, property, direction)
      .filter(({ options }) => !options.groups?.length)
      .map(({ transformFn }) => transformFn),
  };
}

/** The class that `@Type` names. */
export function namedType(metadata: TypeMetadata | undefined): unknown {
  const { typeFunction }: Partial<TypeMetadata> = metadata ?? {};
  const unknowable = new Proxy({} as TypeHelpOptions, {
    get(): never {
      throw new Error('@Type chooses a class by the value. Give it a `discriminator` instead.');
    },
  });
  return typeFunction?.(unknowable);
}
