import type { SchemaResolver } from '../../protocol/index.js';
import type { Components } from '../discovery/components.js';
import type { ModuleRequirements } from '../discovery/module-requirements.js';
import type { Enhancers } from '../enhancers/enhancers.js';
import type { NestGuards } from '../enhancers/nest-guards.js';
import type { Settings } from '../module/settings.js';

/** What building a handler draws on. */
export interface Workshop {
  readonly settings: Settings;
  readonly schemas: SchemaResolver;
  readonly components: Components;
  readonly requirements: ModuleRequirements;
  readonly enhancers: Enhancers;
  readonly nestGuards: NestGuards;
}
