import {
  Controller,
  Delete,
  Get,
  Injectable,
  Param,
  ParseIntPipe,
  Query,
  UseGuards,
  type CanActivate,
} from '@nestjs/common';
import { IsEmail } from 'class-validator';
import { McpArg, McpArgs, McpTool } from 'nestjs-mcp-modules';
import { McpRateLimitModule, RateLimit } from 'nestjs-mcp-modules/rate-limit';
import { McpRoute, McpRoutesModule } from 'nestjs-mcp-modules/routes';
import { McpSkillsModule } from 'nestjs-mcp-modules/skills';
import { McpTask, McpTasksModule } from 'nestjs-mcp-modules/tasks';
import { McpValidationModule } from 'nestjs-mcp-modules/validation';
import { startIssuer } from '../../oauth/issuer.js';
import { bearer, orders, useIssuer, whoami } from '../../oauth/orders.js';
import { folderWith, skill } from '../../skills/support.js';
import { startApp, withApp, type RunningApp } from '../../support/app.js';
import { callTool, rpc } from '../../support/wire.js';
import { CAPABILITIES } from '../../tasks/support.js';
import { logOf, SECRET, TOKEN } from './support.js';

class Invitation {
  @IsEmail({}, { message: '$value is no address' })
  email!: string;
}

@Injectable()
class Office {
  @McpTool({ description: 'Invites' })
  invite(@McpArgs() _invitation: Invitation) {}

  @McpTool({ description: 'Is costly' })
  @RateLimit({ limit: 1, windowMs: 60_000 })
  costly() {}

  @McpTool({ description: 'Takes long' })
  @McpTask({ required: true })
  report() {}
}

@Injectable()
class StaffGuard implements CanActivate {
  canActivate = () => false;
}

@Controller('cards')
class Cards {
  @Get()
  @McpRoute({ name: 'list_cards' })
  @UseGuards(StaffGuard)
  list() {}

  @Get('page')
  @McpTool({ description: 'Is a route too' })
  page(@McpArg('after') @Query('after', ParseIntPipe) _after: string) {}

  @Delete(':id')
  @McpRoute({ name: 'delete_card', confirm: true })
  remove(@Param('id') _id: string) {}
}

describe("the debug log of the modules' refusals", () => {
  const issuer = useIssuer();
  let running: RunningApp;
  let ada: string;
  beforeAll(async () => {
    const imports = [
      McpValidationModule.forRoot(),
      McpRateLimitModule.forRoot({ limit: 1000, windowMs: 60_000 }),
      McpTasksModule.forRoot(),
      McpRoutesModule.forRoot(),
      McpSkillsModule.forRoot({ directory: folderWith(skill('payroll')), scopes: ['hr'] }),
    ];
    const setup = { mcp: { debug: true }, imports, providers: [Office], controllers: [Cards] };
    running = await startApp(orders({ issuer: issuer().url }, setup));
    ada = await issuer().sign();
  });
  afterAll(() => running.close());

  async function why(method: string, params: object, token = ada, capabilities = {}) {
    const options = { headers: token ? bearer(token) : {}, capabilities };
    const lines = await logOf(running, () => rpc(running.url, method, params, options));
    for (const part of token.split('.').filter(Boolean)) expect(lines.join()).not.toContain(part);
    return lines.slice(1);
  }
  const whyCall = (name: string, args = {}) => why('tools/call', { name, arguments: args });

  it('says what is wrong with a token, which the client is not told', async () => {
    const refused = 'refused by BearerGate: the token was refused, as';
    expect(await why('tools/list', {}, '')).toEqual([
      'refused by BearerGate: send a bearer token in the Authorization header',
    ]);
    expect(await why('tools/list', {}, TOKEN)).toEqual([
      `${refused} it is no signed JWT, and "introspection" is not set`,
    ]);
    expect(
      await why('tools/list', {}, await issuer().sign({ aud: 'https://example.com' })),
    ).toEqual([expect.stringContaining(`${refused} its "aud" is`)]);
    expect(await why('tools/list', {}, await issuer().sign({ exp: 1 }))).toEqual([
      `${refused} it is unknown, expired or revoked`,
    ]);
  });

  it('names the scope, role or guard of a route that hides a tool', async () => {
    expect(await why('tools/list', {})).toEqual([
      'hidden by RequiresScope(orders:read, orders:write): missing scope orders:write [refund]',
      expect.stringMatching(/^hidden by RequiresRole\(owner\): .* \[close_shop]$/),
      'hidden by StaffGuard: access denied [list_cards]',
    ]);
  });

  it("names a DTO's field and a route's pipe", async () => {
    expect(await whyCall('invite', { email: SECRET })).toEqual([
      expect.stringMatching(/^invalid by input schema: email: .* is no address$/),
    ]);
    expect(await whyCall('page', { after: SECRET })).toEqual([
      'invalid by ParseIntPipe: its message is in the reply',
    ]);
  });

  it('names a confirmation that cannot be had, or is declined', async () => {
    expect(await whyCall('delete_card', { id: SECRET })).toEqual([
      'refused by confirm: the client lacks the capability "elicitation"',
    ]);
    const capabilities = { elicitation: {} };
    const call = { name: 'delete_card', arguments: { id: SECRET } };
    const options = { headers: bearer(ada), capabilities };
    const { inputRequests, requestState } = (await rpc(running.url, 'tools/call', call, options))
      .result;
    const inputResponses = { [Object.keys(inputRequests)[0]]: { action: 'decline' } };
    expect(
      await why('tools/call', { ...call, requestState, inputResponses }, ada, capabilities),
    ).toEqual(['refused by confirm: the user did not confirm']);
  });

  it('names a rate limit', async () => {
    await whyCall('costly');
    expect(await whyCall('costly')).toEqual([
      'denied by RateLimit(1 call in 60 s): Too many requests: the limit is 1 call in 60 s for this tool',
    ]);
  });

  it('says why a task cannot be begun or seen', async () => {
    expect(await whyCall('report')).toEqual([
      expect.stringMatching(/^refused by client capabilities: .*\/tasks"$/),
    ]);
    const options = { headers: bearer(ada), capabilities: CAPABILITIES };
    const { taskId } = (await callTool(running.url, 'report', {}, options)).result;
    const get = (id: string, token: string) =>
      why('tasks/get', { taskId: id }, token, CAPABILITIES);
    expect(await get(taskId, await issuer().sign({ sub: 'bob' }))).toEqual([
      'refused by McpTasksModule: the task belongs to another caller',
    ]);
    expect(await get(crypto.randomUUID(), ada)).toEqual([
      'refused by McpTasksModule: the store has no such task, which may have expired',
    ]);
    expect(await get(SECRET, ada)).toEqual([
      'refused by McpTasksModule: the id is not of a task of this server',
    ]);
  });

  it('names the guard of a skill', async () => {
    const uri = 'skill://payroll/SKILL.md';
    const cause = 'by RequiresScope(hr): missing scope hr';
    expect(await why('skills/list', {})).toEqual([`hidden ${cause} [${uri}]`]);
    expect(await why('skills/get', { uri })).toContain(`denied ${cause}`);
  });
});

it('says that a token could not be verified while the issuer is down', async () => {
  const issuer = await startIssuer();
  issuer.down = true;
  try {
    await withApp(orders({ issuer: issuer.url }, { mcp: { debug: true } }), async (running) => {
      const token = await issuer.sign();
      expect(await logOf(running, () => whoami(running.url, token))).toEqual([
        '(anonymous) (request) -> refused 503',
        'refused by BearerGate: A token could not be verified',
      ]);
    });
  } finally {
    await issuer.close();
  }
});

it('names the rate limit that ends guessing at names', () => {
  const imports = [McpRateLimitModule.forRoot({ limit: 1, windowMs: 60_000 })];
  return withApp({ mcp: { debug: true }, imports }, async (running) => {
    await callTool(running.url, 'first');
    expect(await logOf(running, () => callTool(running.url, 'second'))).toEqual([
      '(anonymous) (2026-07-28) tools/call -> refused',
      'refused by catalogue: there is no tool "second"',
      expect.stringMatching(/^refused by RateLimit: Too many requests/),
    ]);
  });
});
