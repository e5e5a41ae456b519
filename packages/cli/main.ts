#!/usr/bin/env node
import { parseInvocation } from './arguments/invocation.js';
import { secretsOf } from './arguments/secrets.js';
import { CliError, EXIT, messageOf } from './cli-error.js';
import { HELP } from './help.js';
import { CLIENT_PACKAGE, CLIENT_RANGE, VERSION } from './manifest.js';
import { runCommand } from './run-command.js';
import { Output } from './terminal/output.js';

const output = new Output();

async function main(): Promise<number> {
  const invocation = parseInvocation(process.argv.slice(2));
  if (typeof invocation === 'string') {
    output.print(invocation === 'help' ? HELP : VERSION);
    return EXIT.ok;
  }
  output.hide(secretsOf(invocation.target));
  return runCommand(invocation, output);
}

function report(error: unknown): number {
  const known = asCliError(error);
  output.note(`nest-mcp: ${known.message}`);
  return known.exitCode;
}

function asCliError(error: unknown): CliError {
  if (error instanceof CliError) return error;
  const { code, message } = Object(error) as NodeJS.ErrnoException;
  const isMissing = code === 'ERR_MODULE_NOT_FOUND' || code === 'ERR_PACKAGE_PATH_NOT_EXPORTED';
  if (isMissing && message.replaceAll('\\', '/').includes(CLIENT_PACKAGE)) {
    const install = `npm install --save-dev "${CLIENT_PACKAGE}@${CLIENT_RANGE}"`;
    return new CliError(EXIT.usage, `The official MCP client is missing or old. Run: ${install}`);
  }
  return new CliError(EXIT.other, messageOf(error));
}

// Node's own code for a crash is 1, which a pipeline would read as a breaking change.
process.on('uncaughtException', (error) => process.exit(report(error)));

const exitCode = await main().catch(report);
await output.flush();
process.exit(exitCode);
