import { Injectable } from '@nestjs/common';
import { McpContext, McpPrompt, McpTool } from 'nestjs-mcp-modules';
import { formOf } from './forms.js';

/** Asks for one text under a named key. */
export async function askText(ctx: McpContext, key: string, field: string): Promise<string> {
  const message = `What is your ${field}?`;
  const { content } = await ctx.elicit<Record<string, string>>({
    key,
    message,
    schema: formOf(field),
  });
  return content?.[field] ?? 'not given';
}

/** Questions under the keys that the suite's multi-round scenarios expect. */
@Injectable()
export class RoundHandlers {
  @McpTool({ description: 'Greets the user by the name they give' })
  async testInputRequiredResultElicitation(ctx: McpContext): Promise<string> {
    return `Hello, ${await askText(ctx, 'user_name', 'name')}!`;
  }

  @McpTool({ description: "Asks the client's model" })
  async testInputRequiredResultSampling(ctx: McpContext): Promise<string> {
    const messages = 'What is the capital of France?';
    return (await ctx.sample({ key: 'capital_question', messages, maxTokens: 100 })).text;
  }

  @McpTool({ description: "Lists the client's roots" })
  async testInputRequiredResultListRoots(ctx: McpContext): Promise<string> {
    const roots = await ctx.roots({ key: 'client_roots' });
    return `Roots: ${roots.map(({ uri }) => uri).join(', ')}`;
  }

  @McpTool({ description: 'Tells whether a value survived in the sealed state' })
  async testInputRequiredResultRequestState(ctx: McpContext): Promise<string> {
    let computed = false;
    await ctx.once('marker', () => (computed = true));
    await ctx.elicit({
      key: 'confirm',
      message: 'Please confirm',
      schema: formOf('ok', 'boolean'),
    });
    return computed ? 'state-lost' : 'state-ok';
  }

  @McpTool({ description: 'Asks three things in one round' })
  async testInputRequiredResultMultipleInputs(ctx: McpContext): Promise<string> {
    const [name, greeting, roots] = await Promise.all([
      askText(ctx, 'user_name', 'name'),
      ctx.sample({ key: 'greeting', messages: 'Generate a greeting', maxTokens: 50 }),
      ctx.roots({ key: 'client_roots' }),
    ]);
    return `${greeting.text} ${name}, you have ${roots.length} roots`;
  }

  @McpTool({ description: 'Asks two things, one after the other' })
  async testInputRequiredResultMultiRound(ctx: McpContext): Promise<string> {
    const name = await askText(ctx, 'step1', 'name');
    return `${name} likes ${await askText(ctx, 'step2', 'color')}`;
  }

  @McpTool({ description: 'Asks for a confirmation' })
  async testInputRequiredResultTamperedState(ctx: McpContext): Promise<string> {
    return (await ctx.confirm('Please confirm')) ? 'Confirmed' : 'Not confirmed';
  }

  @McpTool({ description: 'Asks only what the client can answer' })
  async testInputRequiredResultCapabilities(ctx: McpContext): Promise<string> {
    const answers = await Promise.all([
      ctx.client.supports('elicitation') && this.testInputRequiredResultElicitation(ctx),
      ctx.client.supports('sampling') && this.testInputRequiredResultSampling(ctx),
    ]);
    return answers.filter(Boolean).join(' ');
  }

  @McpPrompt({ description: 'A prompt that asks for its context' })
  async testInputRequiredResultPrompt(ctx: McpContext): Promise<string> {
    return `Context: ${await askText(ctx, 'user_context', 'context')}`;
  }
}
