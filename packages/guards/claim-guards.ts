import { allow, deny, type McpCustomizableHandler, type McpGuard } from '../core/index.js';
import { GUARDS, GuardRecipe, type DeclaredGuards } from './guard-source.js';

/** RFC 6749's alphabet. A space would hide two scopes in one, and a quote would break a challenge. */
const SCOPE = /^[\x21\x23-\x5b\x5d-\x7e]+$/;

abstract class ClaimRule extends GuardRecipe {
  constructor(private readonly written: readonly string[]) {
    super();
  }

  protected namesFor(handler: McpCustomizableHandler, decorator: string): string[] {
    const names = this.written.map((name) => handler.resolvePlaceholders(name));
    if (names.length === 0 || !names.every((name) => typeof name === 'string' && name)) {
      throw new Error(`${decorator} needs one or more names, none of them empty`);
    }
    const unfilled = names.find((name) => name.includes('${'));
    if (unfilled !== undefined) {
      throw new Error(`${decorator} names "${unfilled}", but no "placeholders" option fills it in`);
    }
    return names;
  }
}

export class ScopeRule extends ClaimRule {
  build(handler: McpCustomizableHandler): McpGuard {
    const scopes = this.scopesFor(handler);
    // A client asks for all that a challenge names at once, so it names the class's scopes too.
    const rules = handler.metadata<DeclaredGuards>(GUARDS).flatMap(({ sources }) => sources);
    const all = rules.flatMap((rule) => (rule instanceof ScopeRule ? rule.scopesFor(handler) : []));
    const details = { requiredScopes: [...new Set(all)] };
    return {
      name: `RequiresScope(${scopes.join(', ')})`,
      check: ({ principal }) => {
        const held = (scope: string): boolean => holds(principal?.scopes, scope);
        if (scopes.every(held)) return allow();
        const missing = scopes.filter((scope) => !held(scope));
        return deny(`missing scope${missing.length > 1 ? 's' : ''} ${missing.join(', ')}`, details);
      },
    };
  }

  private scopesFor(handler: McpCustomizableHandler): string[] {
    const scopes = this.namesFor(handler, '@RequiresScope');
    const illegal = scopes.find((scope) => !SCOPE.test(scope));
    if (illegal !== undefined) {
      throw new Error(`"${illegal}" is not a scope. Give each as an argument of its own`);
    }
    return scopes;
  }
}

export class RoleRule extends ClaimRule {
  build(handler: McpCustomizableHandler): McpGuard {
    const roles = this.namesFor(handler, '@RequiresRole');
    const denial = deny(`needs the role ${roles.join(' or ')}`);
    return {
      name: `RequiresRole(${roles.join(', ')})`,
      check: ({ principal }) =>
        roles.some((role) => holds(principal?.roles, role)) ? allow() : denial,
    };
  }
}

/** A `principal` option may pass on a claim that is a string, whose `includes` matches any part. */
function holds(names: readonly string[] | undefined, name: string): boolean {
  return Array.isArray(names) && names.includes(name);
}
