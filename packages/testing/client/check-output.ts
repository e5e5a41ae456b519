import { Ajv, type ErrorObject, type Options } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { fullFormats } from 'ajv-formats/dist/formats.js';
import type { JsonSchema } from '../../core/index.js';

const OPTIONS: Options = {
  allErrors: true,
  strict: false,
  logger: false,
  // The server has checked the schema at start-up.
  meta: false,
  validateSchema: false,
  ownProperties: true,
  // Otherwise 19.99 is not a multiple of 0.01.
  multipleOfPrecision: 9,
  formats: fullFormats,
  code: { regExp: Object.assign(compilePattern, { code: 'compilePattern' }) },
};

/** Throws if a client that holds the output against its schema would refuse it. */
export function checkOutput(tool: string, schema: JsonSchema, output: unknown): void {
  const faults =
    output === undefined ? ['structuredContent: is missing'] : faultsOf(schema, output);
  if (faults.length === 0) return;
  const lines = [...new Set(faults)].map((fault) => `\n  ${fault}`);
  throw new Error(`The result of ${tool} breaks its output schema:${lines.join('')}`);
}

function faultsOf(schema: JsonSchema, output: unknown): string[] {
  const Dialect = /draft-0\d/.test(String(schema.$schema)) ? Ajv : Ajv2020;
  const validate = new Dialect(OPTIONS).compile(schema);
  return validate(output) ? [] : (validate.errors ?? []).map(describe);
}

function describe({ instancePath, params, message }: ErrorObject): string {
  const steps = instancePath.split('/').slice(1);
  const keys = steps.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
  // ajv puts these at the parent's path.
  const { missingProperty, additionalProperty, unevaluatedProperty } = params as Partial<
    Record<string, string>
  >;
  const extra = additionalProperty ?? unevaluatedProperty;
  if (missingProperty !== undefined) return `${pathOf([...keys, missingProperty])}: is required`;
  if (extra !== undefined) return `${pathOf([...keys, extra])}: is not allowed`;
  return `${pathOf(keys)}: ${message}`;
}

function pathOf(keys: readonly string[]): string {
  const steps = keys.map((key) => {
    if (/^\d+$/.test(key)) return `[${key}]`;
    return /^[\w$]+$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
  });
  return `structuredContent${steps.join('')}`;
}

/** Schema libraries list patterns that work only without the `u` flag. */
function compilePattern(pattern: string): RegExp {
  try {
    return new RegExp(pattern, 'u');
  } catch {
    return new RegExp(pattern);
  }
}
