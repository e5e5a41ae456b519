import type { TransformFnParams } from 'class-transformer';
import type { JsonSchema, McpParseResult } from '../../core/index.js';
import type { PropertyRules } from '../rules/rules.js';
import type { Class } from '../values.js';

export type Usage = 'input' | 'output';

export interface ScalarShape {
  readonly kind: 'scalar';
  readonly jsonSchema: JsonSchema;
  readonly parse: (value: unknown) => McpParseResult;
  /** The conversion that `@Type` asks for. */
  readonly coerce?: ((value: unknown) => unknown) | undefined;
}

/** The type of a value, apart from any constraint on it. */
export type Shape =
  | ScalarShape
  | { readonly kind: 'any' }
  /** `native` makes it a `Set` or a `Map`. */
  | { readonly kind: 'array'; readonly members: Shape; readonly native?: boolean }
  | { readonly kind: 'map'; readonly members: Shape; readonly native?: boolean }
  | { readonly kind: 'object'; readonly model: Model }
  | {
      readonly kind: 'union';
      readonly tag: string;
      readonly keepsTag: boolean;
      readonly variants: ReadonlyMap<unknown, Model>;
    };

/** One property of a DTO. */
export interface Field extends PropertyRules {
  readonly property: string;
  /** What clients call it. */
  readonly name: string;
  /** Undefined for a property that has rules but that clients cannot set. */
  readonly shape: Shape | undefined;
  /** What clients send, where a transform makes a DTO of something else. */
  readonly sentAs?: Shape | undefined;
  readonly required: boolean;
  /** Whether it may be null even when its rules apply. */
  readonly nullable: boolean;
  readonly listed: boolean;
  /** Whether it has `@Expose`, which runs its transforms even if nothing was sent. */
  readonly exposed: boolean;
  /** Whether it has `@Type`. */
  readonly typed: boolean;
  readonly transforms: readonly ((params: TransformFnParams) => unknown)[];
  readonly annotations: JsonSchema;
}

/** A DTO class, as it is read or as it is written. */
export interface Model {
  readonly type: Class;
  readonly name: string;
  readonly fields: Field[];
  /** The names that clients may send. */
  readonly names: string[];
  create(): Record<string, unknown>;
}

/** The classes that a shape holds directly. */
export function modelsIn(shape: Shape | undefined): Model[] {
  if (shape?.kind === 'object') return [shape.model];
  if (shape?.kind === 'union') return [...shape.variants.values()];
  return shape?.kind === 'array' || shape?.kind === 'map' ? modelsIn(shape.members) : [];
}

/** The classes that a class holds at any depth. It is among them only if it is recursive. */
export function modelsBelow(model: Model): Set<Model> {
  const held = ({ fields }: Model): Model[] => fields.flatMap(({ shape }) => modelsIn(shape));
  const reached = new Set(held(model));
  for (const each of reached) for (const next of held(each)) reached.add(next);
  return reached;
}

export function mustBeOneOf(values: readonly unknown[]): string {
  return `must be one of ${values.map((value) => JSON.stringify(value)).join(', ')}`;
}
