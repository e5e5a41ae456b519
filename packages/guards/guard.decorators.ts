import { applyDecorators } from '@nestjs/common';
import { McpMetadata, RequiresModule } from '../core/index.js';
import { RoleRule, ScopeRule } from './claim-guards.js';
import { DeclaredGuards, GUARDS, type McpGuardSource } from './guard-source.js';
import { McpGuardsModule } from './guards.module.js';

/** Shows and serves a handler, or all of a class, only to callers who have every one of the scopes. */
export function RequiresScope(...scopes: string[]): ClassDecorator & MethodDecorator {
  return guardedBy('@RequiresScope', [new ScopeRule(scopes)]);
}

/** Shows and serves a handler, or all of a class, only to callers who have any one of the roles. */
export function RequiresRole(...roles: string[]): ClassDecorator & MethodDecorator {
  return guardedBy('@RequiresRole', [new RoleRule(roles)]);
}

/** Shows and serves a handler, or all of a class, only if every one of the guards allows it. */
export function UseMcpGuards(...guards: McpGuardSource[]): ClassDecorator & MethodDecorator {
  return guardedBy('@UseMcpGuards', guards);
}

function guardedBy(
  decorator: string,
  sources: readonly McpGuardSource[],
): ClassDecorator & MethodDecorator {
  return applyDecorators(
    McpMetadata(GUARDS, new DeclaredGuards(sources)),
    RequiresModule(
      McpGuardsModule,
      `${decorator} would protect nothing. Import McpGuardsModule.forRoot() from "nestjs-mcp-modules/guards"`,
    ),
  );
}
