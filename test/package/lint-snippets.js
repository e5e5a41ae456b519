// Reads [{ file, code }] as JSON on stdin, and prints the ids of the layout messages for each.
// It is a process of its own so that ESLint loads the real configuration, outside Jest's sandbox.
import { ESLint } from 'eslint';
import { json } from 'node:stream/consumers';
import tseslint from 'typescript-eslint';
import { root } from '../../scripts/lib/project.js';

// The files do not exist, so no TypeScript project holds them.
const eslint = new ESLint({ cwd: root, overrideConfig: tseslint.configs.disableTypeChecked });

const results = [];
for (const { file, code } of await json(process.stdin)) {
  const [{ messages }] = await eslint.lintText(code, { filePath: file });
  const relevant = messages.filter(({ ruleId }) => ruleId === 'project/layout' || ruleId === null);
  results.push(relevant.map(({ messageId, message }) => messageId ?? message));
}
console.log(JSON.stringify(results));
