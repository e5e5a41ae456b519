import {
  Injectable,
  UnauthorizedException,
  type CanActivate,
  type ExecutionContext,
} from '@nestjs/common';
import type { AuthRequest } from './demo-auth.guard.js';
import { WRITE_ORDERS } from './demo-users.js';

/** Guards the REST routes that change orders. The tools ask the same with `@RequiresScope`. */
@Injectable()
export class WriteOrdersGuard implements CanActivate {
  canActivate(context: ExecutionContext): boolean {
    const { user } = context.switchToHttp().getRequest<AuthRequest>();
    if (!user) throw new UnauthorizedException();
    return user.scopes.includes(WRITE_ORDERS);
  }
}
