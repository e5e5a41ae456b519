import { randomUUID } from 'node:crypto';
import { Inject } from '@nestjs/common';
import { McpCustomizer, type McpCustomizableHandler } from '../../core/index.js';
import { loggable } from '../loggable.js';
import { OBSERVABILITY_SETTINGS, type ObservabilitySettings } from '../options.js';
import { OUTERMOST } from '../outcome.js';
import { currentCorrelation } from './correlation.js';

@McpCustomizer(OUTERMOST)
export class Correlator implements McpCustomizer {
  constructor(@Inject(OBSERVABILITY_SETTINGS) private readonly settings: ObservabilitySettings) {}

  customize(handler: McpCustomizableHandler): void {
    if (!this.settings.correlation) return;
    handler.intercept('correlation', ({ request: { id, client } }, next) => {
      const correlation = {
        callId: randomUUID(),
        requestId: loggable(String(id)),
        handler: handler.name,
        client: loggable(client.name),
        revision: client.revision,
      };
      return currentCorrelation.run(Object.freeze(correlation), next);
    });
  }
}
