// The one reader of JSON Schema, with the helpers for JSON values. Private: any package may import it.
export { CONFIRMATION_FORM, isConfirmationForm } from './declared/confirmation.js';
export { FlatArguments } from './declared/flat-arguments.js';
export { misspelledNames, Spelling } from './declared/misspelled-names.js';
export { Definitions, wrapOutputSchema } from './documents/definitions.js';
export {
  allowsType,
  dialectOf,
  expandComposition,
  isSchema,
  isTypeName,
  itemSchema,
  jsonTypeOf,
  prefixOf,
  propertiesOf,
  requiredOf,
  TYPE_NAMES,
  valueListsOf,
  withObjectProperties,
} from './documents/keywords.js';
export { plainSchema } from './documents/plain.js';
export { followPointer, pointerSteps, References } from './documents/references.js';
export {
  forEachSubschema,
  HOLDS_NAMED_SCHEMAS,
  HOLDS_SCHEMAS,
  rewrite,
  subschemasOf,
} from './documents/subschemas.js';
export { lazy } from './lazy.js';
export { schemaFindings, type SchemaFinding } from './portability/findings.js';
export {
  lintTool,
  lintTools,
  type McpLintFinding,
  type McpLintReport,
} from './portability/lint.js';
export { defaultsForNull } from './portability/null-defaults.js';
export { IMPLIED_NULL } from './portability/portable.js';
export { SCHEMA_RULES, type SchemaRule, type SchemaUsage } from './portability/rules.js';
export { estimateTokens, TOKEN_METHOD } from './portability/tokens.js';
export {
  HOST_RULES,
  isPortableToolName,
  MAX_PORTABLE_NAME_LENGTH,
  TOOL_RULES,
} from './portability/tool-rules.js';
export { SchemaResolver, UnknownClassError } from './schema-resolver.js';
export { enumValuesOf } from './shapes/enum-values.js';
export { declaredPart, undeclaredKeyFilter, type Declared } from './shapes/undeclared-keys.js';
export { isStandardSchema } from './standard/standard.schema.js';
export { redactValues } from './standard/redact.js';
export type {
  JsonSchema,
  McpDeclaredType,
  McpParseResult,
  McpSchema,
  McpSchemaDeclaration,
  McpSchemaStyle,
  McpSchemaTools,
  McpViolation,
  NamedArgument,
  SchemaSource,
} from './types.js';
export type { ListedOutput } from './validator/listed-output.js';
export { AJV_OPTIONS } from './validator/validators.js';
export {
  copyJson,
  deepFreeze,
  getOwn,
  isJsonObject,
  listOf,
  omit,
  recordOf,
  setOwn,
  toJsonText,
  toJsonValue,
  type JsonObject,
} from './values/json.js';
export { parseKeepingDigits } from './values/numbers.js';
export { toSentText, toSentValue, wellFormed } from './values/sent-json.js';
export { exceedsDepth, exceedsKeyPairs, measureJson } from './values/size.js';
export { formatKey, formatPath } from './values/violations.js';
