import type { StandardSchemaV1 } from '@standard-schema/spec';
import { nodesOf, rewrite } from '../documents/subschemas.js';
import { Shapes } from '../shapes/shapes.js';
import type {
  JsonSchema,
  McpParseResult,
  McpSchema,
  McpSchemaDeclaration,
  McpViolation,
} from '../types.js';
import { CompiledDocument, type Validators } from '../validator/validators.js';
import { findViolations } from '../validator/violation-finder.js';
import { getOwn, omit } from '../values/json.js';
import { exceedsCount } from '../values/size.js';
import { ViolationList } from '../values/violations.js';
import { generateJsonSchema } from './generate.js';
import { violationsOf } from './issues.js';
import { boundLongStrings, hasBoundedPattern } from './long-strings.js';
import { NATIVE_KEYWORD, reviveNatives } from './native-types.js';
import { validatorOf } from './validate.js';

const LARGE_VALUE_COUNT = 10_000;

/** Whether a declared type is a Standard Schema. ArkType's are functions. */
export function isStandardSchema(type: unknown): type is StandardSchemaV1 {
  return (
    (typeof type === 'function' || (typeof type === 'object' && type !== null)) &&
    '~standard' in type
  );
}

/** A Standard Schema, listed through its JSON Schema and enforced by its own validator. */
export class StandardSchema implements McpSchema {
  readonly jsonSchema: JsonSchema;
  private readonly standard: StandardSchemaV1.Props;
  private readonly validate: StandardSchemaV1.Props['validate'];
  private readonly marked: JsonSchema;
  private readonly natives: Shapes | undefined;
  private readonly boundedStrings: Shapes | undefined;
  private largeValueCheck: CompiledDocument | undefined;

  constructor(
    schema: StandardSchemaV1,
    usage: McpSchemaDeclaration['usage'],
    private readonly validators: Validators,
    private readonly maxViolations: number,
  ) {
    this.standard = schema['~standard'];
    this.marked = generateJsonSchema(schema, usage);
    const hasNatives = nodesOf(this.marked).some((node) => NATIVE_KEYWORD in node);
    this.natives = hasNatives ? new Shapes(this.marked) : undefined;
    this.jsonSchema = hasNatives
      ? rewrite(this.marked, (node) => omit(node, [NATIVE_KEYWORD]))
      : this.marked;
    this.boundedStrings =
      usage === 'input' && hasBoundedPattern(this.marked) ? new Shapes(this.marked) : undefined;
    this.validate = validatorOf(schema);
  }

  // Bound, so that a source can spread this schema into one of its own.
  readonly parse = (sent: unknown): McpParseResult | Promise<McpParseResult> => {
    let value = sent;
    if (this.boundedStrings !== undefined) {
      const tooLong = new ViolationList(this.maxViolations);
      value = boundLongStrings(this.boundedStrings.root, sent, tooLong);
      if (tooLong.items.length > 0) return { violations: tooLong.items };
    }
    const refused = this.checkLargeValue(value);
    if (refused !== undefined) return { violations: refused };

    let found: ViolationList | undefined;
    let input = value;
    if (this.natives !== undefined) {
      found = new ViolationList(this.maxViolations);
      input = reviveNatives(this.natives.root, value, found);
      if (found.full) return { violations: found.items };
    }
    const result = this.validate(input);
    return 'then' in result
      ? result.then((settled) => this.toParseResult(settled, value, found))
      : this.toParseResult(result, value, found);
  };

  private toParseResult(
    result: StandardSchemaV1.Result<unknown>,
    value: unknown,
    natives: ViolationList | undefined,
  ): McpParseResult {
    if (!result.issues && !natives?.items.length) return { value: result.value };
    const found = natives ?? new ViolationList(this.maxViolations);
    // The library also refuses a string that did not become a date, in less useful words.
    const explained = new Set(found.items.map(({ path }) => JSON.stringify(path)));
    for (const issue of result.issues ?? []) {
      for (const { path, message } of violationsOf(issue, this.standard.vendor, value)) {
        if (!explained.has(JSON.stringify(path))) found.add(path, message);
        if (found.full) return { violations: found.items };
      }
    }
    return { violations: found.items };
  }

  // Libraries build an issue for every wrong item, with no limit. So a large value that breaks the
  // listed schema on a large scale is refused before the library sees it.
  private checkLargeValue(value: unknown): readonly McpViolation[] | undefined {
    if (!exceedsCount(value, LARGE_VALUE_COUNT)) return undefined;
    this.largeValueCheck ??= new CompiledDocument(
      rewrite(this.marked, (node) => (NATIVE_KEYWORD in node ? {} : node)),
      this.validators,
    );
    const violations = findViolations(this.largeValueCheck, value, this.maxViolations);
    if (violations.length > this.maxViolations) return violations;
    // One violation of a union can stand for any number of wrong items.
    const rejected = violations.map(({ path }) => path.reduce<unknown>(getOwn, value));
    return exceedsCount(rejected, LARGE_VALUE_COUNT) ? violations : undefined;
  }
}
