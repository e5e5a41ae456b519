import {
  Injectable,
  UnauthorizedException,
  type CanActivate,
  type ExecutionContext,
} from '@nestjs/common';
import { DEMO_USERS, type User } from './demo-users.js';

export interface AuthRequest {
  readonly headers: { readonly authorization?: string };
  user?: User;
}

/** The product's own authentication. It knows nothing of MCP, and lets anonymous callers in. */
@Injectable()
export class DemoAuthGuard implements CanActivate {
  canActivate(context: ExecutionContext): boolean {
    const request = context.switchToHttp().getRequest<AuthRequest>();
    const { authorization } = request.headers;
    if (authorization === undefined) return true;

    request.user = DEMO_USERS.get(/^Bearer (\S+)$/i.exec(authorization)?.[1] ?? '');
    if (!request.user) throw new UnauthorizedException('Unknown bearer token');
    return true;
  }
}
