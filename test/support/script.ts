import { fileURLToPath } from 'node:url';
import { transformFileSync } from '@swc/core';

/** The arguments with which Node runs one TypeScript file. From `ROOT`, it imports the built package. */
export function scriptArguments(file: URL): string[] {
  const { code } = transformFileSync(fileURLToPath(file), {
    jsc: {
      target: 'es2023',
      parser: { syntax: 'typescript', decorators: true },
      transform: { legacyDecorator: true, decoratorMetadata: true },
    },
  });
  return ['--input-type=module', '--eval', code];
}
