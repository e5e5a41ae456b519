import { jest } from '@jest/globals';
import * as common from '@nestjs/common';
import * as core from '@nestjs/core';
import { createRequire } from 'node:module';

// @nestjs/throttler is CommonJS and require()s Nest 12, which Node allows and Jest on Node 20 and 22
// does not. So Jest's require() is handed the real Nest that the specs have imported.
jest.doMock('@nestjs/common', () => common);
jest.doMock('@nestjs/core', () => core);

export const { Throttle, ThrottlerGuard, ThrottlerModule } = createRequire(import.meta.url)(
  '@nestjs/throttler',
) as typeof import('@nestjs/throttler');
