import { Injectable } from '@nestjs/common';
import { McpArg, McpContext, McpTool, type McpFormAnswer } from 'nestjs-mcp-modules';
import { CHOICES_FORM, CONTACT_FORM, DEFAULTS_FORM } from './forms.js';

/** One question each, under a generated key. */
@Injectable()
export class QuestionTools {
  @McpTool({ description: "Passes a prompt to the client's model" })
  async testSampling(@McpArg('prompt') prompt: string, ctx: McpContext): Promise<string> {
    const { text } = await ctx.sample({ messages: prompt, maxTokens: 100 });
    return `LLM response: ${text}`;
  }

  @McpTool({ description: 'Works only for a client that can sample' })
  testMissingCapability(ctx: McpContext): Promise<string> {
    return this.testSampling('Say hello', ctx);
  }

  @McpTool({ description: 'Asks for contact details' })
  async testElicitation(@McpArg('message') message: string, ctx: McpContext): Promise<string> {
    return `User response: ${JSON.stringify(await ctx.elicit({ message, schema: CONTACT_FORM }))}`;
  }

  @McpTool({ description: 'Reports progress, and then asks if it can' })
  async testStreamingElicitation(ctx: McpContext): Promise<string> {
    ctx.progress(1);
    const agreed = ctx.client.supports('elicitation') && (await ctx.confirm('Go on?'));
    return agreed ? 'Went on' : 'Stopped';
  }

  @McpTool({ name: 'test_elicitation_sep1034_defaults', description: 'A form with defaults' })
  async defaults(ctx: McpContext): Promise<string> {
    return summary(await ctx.elicit({ message: 'Check these values', schema: DEFAULTS_FORM }));
  }

  @McpTool({ name: 'test_elicitation_sep1330_enums', description: 'Every kind of choice' })
  async choices(ctx: McpContext): Promise<string> {
    return summary(await ctx.elicit({ message: 'Choose', schema: CHOICES_FORM }));
  }
}

function summary({ action, content }: McpFormAnswer): string {
  return `Elicitation completed: action=${action}, content=${JSON.stringify(content ?? {})}`;
}
