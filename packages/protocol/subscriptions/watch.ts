import { HandlerContext } from '../context/handler-context.js';
import type { IncomingRequest } from '../engine/incoming-request.js';
import { HiddenHandlerError } from '../errors/errors.js';
import type { Catalogue } from '../handlers/catalogue.js';
import { checkUri } from '../messages/params.js';
import { matches, resourceNotFound } from '../methods/call-methods.js';
import { toErrorResult } from '../results/error-result.js';

/**
 * Lets a caller watch a URI if a read of it would reach the method: past the guards, validation and
 * the call guards. Throws what that read would.
 */
export async function admitWatcher(
  catalogue: Catalogue,
  request: IncomingRequest,
  uri: string,
): Promise<HandlerContext> {
  const { limits, conceal } = request.services;
  for (const match of matches(catalogue, checkUri(uri, limits), conceal)) {
    const { handler, arguments: rawArguments } = match;
    const context = new HandlerContext(request, handler, true, uri);
    try {
      await handler
        .chains()
        .admit({ handler, context, request, rawArguments, arguments: undefined });
      return context;
    } catch (error) {
      if (!(error instanceof HiddenHandlerError && conceal)) toErrorResult(error, context);
    }
  }
  throw resourceNotFound(uri);
}
