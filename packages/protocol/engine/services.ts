import type { McpPrincipal } from '../context/principal.js';
import type { ErrorPolicy } from '../errors/error-policy.js';
import type { McpLimits } from '../limits.js';
import type { FormSchemas } from '../questions/form-schemas.js';
import type { Sealer } from '../sealing/sealer.js';
import type { Relay } from '../sharing/relay.js';
import type { McpStore } from '../sharing/store.js';
import type { McpPlatformRequest } from './exchange.js';

/** What every part of one server shares. */
export interface Services {
  readonly limits: McpLimits;
  readonly errors: ErrorPolicy;
  readonly sealer: Sealer;
  readonly store: McpStore;
  readonly relay: Relay;
  readonly forms: FormSchemas;
  /** Whether a denied call is answered as if its handler did not exist. */
  readonly conceal: boolean;
  principalOf(request: McpPlatformRequest): McpPrincipal | undefined;
}
