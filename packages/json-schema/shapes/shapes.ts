import {
  allowsType,
  compilePattern,
  expandComposition,
  itemSchema,
  jsonTypeOf,
  prefixOf,
  TYPE_NAMES,
  valueListsOf,
} from '../documents/keywords.js';
import { referenceOf, References } from '../documents/references.js';
import type { JsonSchema } from '../types.js';
import { getOwn, isJsonObject, listOf, recordOf } from '../values/json.js';

// Unions under `allOf` multiply. Past this, the further constraint is left out.
const MAX_COMBINATIONS = 256;

/** Works out the shapes within one document, each when it is first needed. */
export class Shapes {
  private references: References | undefined;
  private readonly byNode = new Map<JsonSchema, Shape>();
  private readonly nodeIds = new Map<JsonSchema, number>();
  private readonly variants = new Map<string, Variant>();
  private readonly anything: Shape = [this.variant([])];

  constructor(private readonly document: JsonSchema) {}

  get root(): Shape {
    return this.of(this.document);
  }

  of(schema: unknown): Shape {
    if (!isJsonObject(schema)) return schema === false ? [] : this.anything;
    let shape = this.byNode.get(schema);
    if (shape === undefined) {
      // A placeholder, so that a reference which leads back here ends the recursion.
      this.byNode.set(schema, this.anything);
      this.byNode.set(schema, (shape = this.expand(schema)));
    }
    return shape;
  }

  /** What a node refers to. */
  targetOf(node: JsonSchema): JsonSchema | boolean | undefined {
    if (referenceOf(node) === undefined) return undefined;
    return (this.references ??= new References(this.document)).targetOf(node);
  }

  private expand(node: JsonSchema): Shape {
    const { parts, unions } = expandComposition(node, this.targetOf(node), (part) => this.of(part));
    const shape = this.intersect([[this.variant([node])], ...parts, ...unions]);
    if (node.nullable !== true) return shape;
    // With the default, which counts only if all variants agree on it.
    return [...shape, this.variant([{ type: 'null', const: null, default: node.default }])];
  }

  private intersect(shapes: readonly Shape[]): Shape {
    return shapes.reduce((left, right) => {
      if (left === this.anything) return right;
      if (right === this.anything) return left;
      if (left.length > 1 && right.length > 1 && left.length * right.length > MAX_COMBINATIONS)
        return left;
      return [
        ...new Set(
          left.flatMap((one) => right.map((other) => this.variant([...one.nodes, ...other.nodes]))),
        ),
      ];
    }, this.anything);
  }

  // One variant for each set of nodes, so that a recursive schema has finitely many.
  private variant(nodes: readonly JsonSchema[]): Variant {
    const distinct = [...new Set(nodes)];
    const key = distinct
      .map((node) => this.idOf(node))
      .sort((a, b) => a - b)
      .join();
    let variant = this.variants.get(key);
    if (variant === undefined) {
      variant = new Variant(distinct, (schemas) =>
        this.intersect(schemas.map((schema) => this.of(schema))),
      );
      this.variants.set(key, variant);
    }
    return variant;
  }

  private idOf(node: JsonSchema): number {
    const id = this.nodeIds.get(node) ?? this.nodeIds.size;
    this.nodeIds.set(node, id);
    return id;
  }
}

/**
 * The variants that a schema allows at one place, with references and composition worked out. It
 * is approximate: it may admit a value that the schema refuses, but never refuses a valid one.
 */
export type Shape = readonly Variant[];

const NEVER_EMPTY_FORMAT =
  /^((iso-)?(date|time|date-time)|duration|email|hostname|ipv[46]|ur[il]|uuid)$/;

/** One alternative of a schema: a set of nodes that all apply to the value. */
export class Variant {
  readonly types: ReadonlySet<string>;
  /** The only values allowed, where `enum` or `const` says so. */
  readonly values: ReadonlySet<unknown> | undefined;
  readonly required: ReadonlySet<string>;
  readonly declared: ReadonlySet<string>;
  /** How many items have a schema of their own. */
  readonly prefixLength: number;
  /** Whether a property that is not declared may have a schema. */
  readonly describesOthers: boolean;
  private readonly hasPatterns: boolean;
  private readonly patterns = new Map<string, RegExp | undefined>();
  private readonly children = new Map<string | number | undefined, Shape>();
  private keyShape: Shape | undefined;

  constructor(
    readonly nodes: readonly JsonSchema[],
    private readonly shapeOfAll: (schemas: readonly unknown[]) => Shape,
  ) {
    this.types = new Set(
      TYPE_NAMES.filter((type) => nodes.every((node) => allowsType(node, type))),
    );
    this.values = commonValues(nodes);
    this.required = new Set(nodes.flatMap((node) => listOf(node.required).map(String)));
    this.declared = new Set(nodes.flatMap((node) => Object.keys(recordOf(node.properties))));
    this.prefixLength = Math.max(0, ...nodes.map((node) => prefixOf(node).length));
    this.hasPatterns = nodes.some((node) => node.patternProperties !== undefined);
    this.describesOthers =
      this.hasPatterns || nodes.some((node) => isJsonObject(node.additionalProperties));
  }

  /** Judges the value itself, and not what an array or object holds. */
  admits(value: unknown): boolean {
    if (this.nodes.length === 0) return true;
    if (!this.types.has(jsonTypeOf(value))) return false;
    if (this.values !== undefined) {
      const isContainer = typeof value === 'object' && value !== null;
      return isContainer
        ? [...this.values].some((allowed) => jsonTypeOf(allowed) === jsonTypeOf(value))
        : this.values.has(value);
    }
    return value !== '' || this.nodes.every((node) => this.allowsEmptyString(node));
  }

  /** The first value that one of the nodes gives a keyword. */
  keyword(name: string): unknown {
    return this.nodes.find((node) => node[name] !== undefined)?.[name];
  }

  /** The shape of a property or an item. */
  child(key: string | number): Shape {
    // Callers choose keys and lengths, so only those that the schema names are cached one by one.
    const named = typeof key === 'number' || this.declared.has(key);
    if (!named && this.hasPatterns) return this.shapeOfChild(key);
    const slot =
      typeof key === 'number' ? Math.min(key, this.prefixLength) : named ? key : undefined;
    let shape = this.children.get(slot);
    if (shape === undefined) this.children.set(slot, (shape = this.shapeOfChild(key)));
    return shape;
  }

  /** The shape of its keys. */
  get names(): Shape {
    return (this.keyShape ??= this.shapeOfAll(this.nodes.map((node) => node.propertyNames)));
  }

  private shapeOfChild(key: string | number): Shape {
    return this.shapeOfAll(
      this.nodes.flatMap((node) =>
        typeof key === 'number' ? [itemSchema(node, key)] : this.propertySchemas(node, key),
      ),
    );
  }

  private propertySchemas(node: JsonSchema, key: string): unknown[] {
    const own = getOwn(node.properties, key);
    const schemas: unknown[] = own === undefined ? [] : [own];
    for (const [pattern, schema] of Object.entries(recordOf(node.patternProperties))) {
      const matches = this.matches(pattern, key);
      if (matches !== false) schemas.push(matches ? schema : true);
    }
    return schemas.length > 0 ? schemas : [node.additionalProperties];
  }

  private allowsEmptyString({ minLength, format, pattern }: JsonSchema): boolean {
    if (typeof minLength === 'number' && minLength > 0) return false;
    if (typeof format === 'string' && NEVER_EMPTY_FORMAT.test(format)) return false;
    return typeof pattern !== 'string' || this.matches(pattern, '') !== false;
  }

  // Undefined for a pattern that does not compile, which a schema source may have listed.
  private matches(pattern: string, text: string): boolean | undefined {
    if (!this.patterns.has(pattern)) {
      try {
        this.patterns.set(pattern, compilePattern(pattern));
      } catch {
        this.patterns.set(pattern, undefined);
      }
    }
    return this.patterns.get(pattern)?.test(text);
  }
}

function commonValues(nodes: readonly JsonSchema[]): ReadonlySet<unknown> | undefined {
  const [first, ...others] = valueListsOf(nodes);
  const isInAll = (value: unknown): boolean =>
    (typeof value === 'object' && value !== null) || others.every((list) => list.includes(value));
  return first && new Set(first.filter(isInAll));
}
