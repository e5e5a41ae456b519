import { join } from 'node:path';
import ts from 'typescript';
import { root } from '../lib/project.js';
import { findLoopholes } from './loopholes.js';
import { createProgram, exportsOf } from './program.js';

// An example is compiled as a file of this folder, whose other files stand in for the reader's own.
const READERS_APP = join(root, 'test/docs/app/src');

/** Compiles all examples in one program, and gives each problem with its page and line. */
export function compileExamples(examples) {
  const pathOf = (index) => join(READERS_APP, `example-${index}.ts`);
  const program = createProgram(new Map(examples.map(({ code }, index) => [pathOf(index), code])));
  const exported = new Set(exportsOf(program).map(({ name }) => name));

  return examples.flatMap(({ page, line }, index) => {
    const file = program.getSourceFile(pathOf(index));
    const errors = ts.getPreEmitDiagnostics(program, file).map(({ start = 0, messageText }) => ({
      start,
      message: ts.flattenDiagnosticMessageText(messageText, '\n'),
    }));
    // What does not compile is typed `any`, which would be reported a second time.
    const problems =
      errors.length > 0 ? errors : findLoopholes(file, program.getTypeChecker(), exported);
    return problems.map(({ start, message }) => ({
      page,
      line: line + file.getLineAndCharacterOfPosition(start).line,
      message,
    }));
  });
}
