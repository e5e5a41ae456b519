import { McpStore, McpTool } from 'nestjs-mcp-modules';
import { RequiresScope } from 'nestjs-mcp-modules/guards';
import { useApp } from '../support/app.js';
import { as, guardedApp, verdict } from './callers.js';

/** As `@nestjs/observe` does: the injector holds a proxy, and methods run on what is behind it. */
function instanceDecorator(instance: any) {
  if (typeof instance !== 'object' || !instance || instance instanceof Map) return instance;
  return new Proxy(instance, {
    get(target, key) {
      const value = target[key];
      if (typeof value !== 'function' || /^class\b/.test(String(value))) return value;
      return new Proxy(value, { apply: (method, _, args) => Reflect.apply(method, target, args) });
    },
  });
}

class Tools {
  @McpTool() @RequiresScope('write') refund() {}
}

describe('an app whose providers are instrumented', () => {
  const running = useApp(guardedApp({ providers: [Tools], instrument: { instanceDecorator } }));

  it('enforces a scope', async () => {
    expect(await verdict(running.url, 'refund', as({}))).toBe('Forbidden: missing scope write');
    expect(await verdict(running.url, 'refund', as({ scope: 'write' }))).toBe('allowed');
  });

  it('has the default store', async () => {
    const store = running.app.get(McpStore);
    await store.set('key', 'value', 10_000);
    expect(await store.get('key')).toBe('value');
  });
});
