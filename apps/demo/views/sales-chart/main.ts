import type { CallToolResult } from '@modelcontextprotocol/client';
import { App, applyDocumentTheme, applyHostStyleVariables } from '@modelcontextprotocol/ext-apps';
import type { SalesReport } from '../../src/sales/sales-report.js';
import { byId } from './dom.js';
import { renderOpenOrders, renderProblem, renderReport, type SentOrder } from './render.js';

const app = new App({ name: 'sales-chart', version: '1.0.0' });

function dataOf<Data>({ isError, content, structuredContent }: CallToolResult): Data {
  if (!isError) return structuredContent as Data;
  throw new Error(content.find((block) => block.type === 'text')?.text ?? 'The tool failed');
}

/** A view has no console that its user would see, so a failure goes on the page. */
async function attempt(action: () => void | Promise<void>): Promise<void> {
  try {
    await action();
    renderProblem();
  } catch (error) {
    renderProblem(error instanceof Error ? error.message : String(error));
  }
}

function enable(id: string, action: () => Promise<void>): void {
  const button = byId(id);
  button.removeAttribute('disabled');
  button.addEventListener('click', () => void attempt(action));
}

async function refresh(): Promise<void> {
  renderReport(dataOf<SalesReport>(await app.callServerTool({ name: 'sales_chart' })));
  if (!byId('open').hidden) await showOpenOrders();
}

async function showOpenOrders(): Promise<void> {
  const result = await app.callServerTool({ name: 'find_orders', arguments: { status: 'open' } });
  renderOpenOrders(dataOf<{ orders: SentOrder[] }>(result).orders);
}

function followHostStyle(): void {
  const { theme, styles } = app.getHostContext() ?? {};
  if (theme) applyDocumentTheme(theme);
  if (styles?.variables) applyHostStyleVariables(styles.variables);
}

// The host sends the result as soon as the view connects, so the listeners come first.
app.addEventListener('toolresult', (result) => {
  void attempt(() => renderReport(dataOf<SalesReport>(result)));
});
app.addEventListener('toolcancelled', () => renderProblem('The call was cancelled'));
app.addEventListener('hostcontextchanged', followHostStyle);

await app.connect();
followHostStyle();
enable('refresh', refresh);
enable('show-open', showOpenOrders);
