import { Logger, type Type } from '@nestjs/common';
import { readMetadata } from '../decorators/metadata.js';
import {
  REQUIRED_MODULE,
  type ModuleRequirement,
} from '../decorators/requires-module.decorator.js';
import type { Components } from './components.js';

/** Holds handlers to what their `RequiresModule` decorators ask for. */
export class ModuleRequirements {
  private readonly logger = new Logger('McpModule');
  private readonly warned = new Set<string>();

  constructor(private readonly components: Components) {}

  /** @param methodName Absent for a contributed handler, which has only its class's decorators. */
  check(type: Type, methodName?: string): void {
    const requirements = readMetadata<ModuleRequirement>(REQUIRED_MODULE, type, methodName);
    for (const { token, hint, severity } of requirements) {
      if (this.components.count(token) > 0) continue;
      if (severity !== 'warning') throw new Error(hint);
      if (this.warned.has(hint)) continue;
      this.warned.add(hint);
      this.logger.warn(`${type.name}${methodName ? `.${methodName}` : ''}: ${hint}`);
    }
  }
}
