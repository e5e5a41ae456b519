import type TypeScript from 'typescript';
import type { Additions } from './additions.js';
import { labelOf } from './choose.js';
import type { Controller } from './controllers.js';
import type { Project } from './project.js';
import { findCalls } from './syntax.js';
import { ts } from './typescript.js';

export function linesToAdd({ imports, modules }: Additions, unknown: readonly string[]): string {
  return [
    'Add these lines to the root module:',
    '',
    ...imports.map((line) => `  ${line}`),
    ...unknown.map((name) => `  // Import ${name} too.`),
    '',
    'And these to the "imports" of its @Module:',
    '',
    ...modules.map((line) => `  ${line}`),
    '',
  ].join('\n');
}

/** With the port and the global prefix, as far as the entry file spells them out. */
export function endpointOf(entry: TypeScript.SourceFile | undefined): string {
  const [listen] = entry ? findCalls(entry, /\.listen$/) : [];
  const port = listen?.arguments[0] && portIn(listen.arguments[0]);
  const given = entry && findCalls(entry, /\.setGlobalPrefix$/)[0]?.arguments[0];
  const prefix = given && (ts.isStringLiteralLike(given) ? given.text : '<global prefix>');
  const segments = [...(prefix?.split('/') ?? []), 'mcp'].filter(Boolean);
  return `http://localhost:${port ?? 3000}/${segments.join('/')}`;
}

/** The first number in `node`, quoted or not. The radix of `parseInt()` is no port. */
function portIn(node: TypeScript.Node): string | undefined {
  if (ts.isLiteralExpression(node)) return /^\d+$/.test(node.text) ? node.text : undefined;
  if (ts.isCallExpression(node) && /\bparseInt$/.test(node.expression.getText())) {
    return node.arguments[0] && portIn(node.arguments[0]);
  }
  return node.forEachChild(portIn);
}

/** What became of each controller. */
export function controllerNotes(
  all: readonly Controller[],
  chosen: readonly Controller[],
  isEdited: boolean,
): string[] {
  const labels = (list: readonly Controller[]): string =>
    list.map((each) => labelOf(each, all)).join(', ');
  const offered = all.filter(({ obstacle }) => !obstacle);
  const notes: string[] = [];
  if (isEdited) {
    notes.push(
      chosen.length > 0
        ? `The routes of ${labels(chosen)} become tools, behind the guards that they have.`
        : 'No route is a tool yet. List controllers in the "include" of McpRoutesModule.',
    );
  }
  if (chosen.length === 0 && offered.length > 0) notes.push(`The app has ${labels(offered)}.`);
  for (const each of all) {
    if (each.obstacle) notes.push(`${labels([each])} is not offered, as ${each.obstacle}.`);
  }
  return notes;
}

export function nextSteps(project: Project, endpoint: string, isEdited: boolean): string {
  return [
    isEdited ? 'Next:' : 'Once those lines are in:',
    `  1. Start the app: npx nest start ${project.key ? `${project.key} ` : ''}--watch`,
    '  2. Open the "MCP console" link in its log, and try a tool.',
    `  3. Give a client the URL ${endpoint}`,
    '',
    'The endpoint has no sign-in of its own. Read security.md before you deploy.',
    'The manual is in node_modules/nestjs-mcp-modules/docs. Begin with tutorial.md.',
    '',
  ].join('\n');
}
