import { spawnSync } from 'node:child_process';
import { builtApp } from '../support/process.js';
import { MODERN } from '../support/wire.js';
import { foreign, run } from './run.js';

it('calls a tool of the demo, and answers its question', async () => {
  const stdio = `node "${builtApp('demo', 'stdio')}"`;
  const args = ['call', 'refund_order', '--args', '{"orderId": 1001}', '--stdio', stdio];
  const { code, stdout, stderr } = await run(args, { input: 'y\n' });

  expect(stderr).toMatch(/^Refund \$.*\nAccept\? \[y\/N\] \n$/);
  expect(JSON.parse(stdout)).toMatchObject({ id: 1001, status: 'refunded' });
  expect(code).toBe(0);
});

it('reads the command as a shell does, and passes the environment on', async () => {
  const server = foreign('plain', `"a b" 'c "d"' e\\ f`);
  const { stdout } = await run(['call', 'about', ...server], { env: { COLOUR: 'teal' } });

  expect(JSON.parse(stdout)).toMatchObject({ words: ['a b', 'c "d"', 'e f'], colour: 'teal' });
});

it.each([
  ['ends', 'strict'],
  ['is silent', 'silent'],
])('falls back to the handshake with a server that %s at the probe', async (_, habit) => {
  const { code, stdout } = await run(['list', ...foreign(habit), '--timeout', '10']);

  expect(code).toBe(0);
  expect(stdout).toContain('4 tools');
});

it('says that a server lacks the pinned revision', async () => {
  const { code, stderr } = await run(['list', ...foreign(), '--revision', MODERN]);

  expect(code).toBe(3);
  expect(stderr).toContain(`does not speak revision ${MODERN}`);
});

it('shows the exit code and the stderr of a server that dies', async () => {
  expect(await run(['call', 'crash', ...foreign()])).toEqual({
    code: 3,
    stdout: '',
    stderr: 'nest-mcp: The server ended with exit code 7. Its stderr:\nOut of \\u001b[31mcheese\n',
  });
});

it('names a program that does not exist', async () => {
  const { code, stderr } = await run(['list', '--stdio', 'no-such-program --flag']);

  expect(code).toBe(3);
  expect(stderr).toMatch(/no-such-program.*not found/);
});

it('ends a server behind a wrapper, though it ignores the end of input and SIGTERM', async () => {
  const { code, stdout } = await run(['call', 'about', ...foreign('stubborn', '; true')]);

  expect(code).toBe(0);
  const state = spawnSync('ps', ['-o', 'stat=', '-p', String(JSON.parse(stdout).pid)]);
  // A zombie has ended, and only waits for init to notice.
  expect(state.stdout.toString().trim()).toMatch(/^(Z.*)?$/);
});
