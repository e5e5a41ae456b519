import { AuthGuard } from '@nestjs/passport';

/** Stands in for the reader's own authentication. */
export class JwtGuard extends AuthGuard('jwt') {}
