import { z } from 'zod';

const fields = () => ({
  customer: z.string().describe('The customer'),
  reference: z.string().describe('Their reference'),
  quantity: z.number().describe('How many'),
  urgent: z.boolean().describe('Whether it is urgent'),
  note: z.string().optional().describe('Anything else'),
});

/** The same tools as src/servers/handlers.ts declares, in the form that both peers take. */
export const TOOLS = [
  { name: 'echo', description: 'Returns its text', schema: z.object({ text: z.string().min(1) }) },
  ...Array.from({ length: Number(process.env.TOOLS) }, (_unused, index) => ({
    name: `tool_${index}`,
    description: `Does job number ${index}`,
    schema: z.object(fields()),
  })),
];

export const reply = ({ text = 'done' }) => ({ content: [{ type: 'text', text }] });
