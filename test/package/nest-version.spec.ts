import { createRequire } from 'node:module';

declare const NEST_MAJOR: number;

const require = createRequire(import.meta.url);

// Were the swap to Nest 11 to stop working, that run would pass on Nest 12 unnoticed.
it.each(['common', 'core', 'testing', 'platform-express', 'platform-fastify'])(
  `tests against @nestjs/%s ${NEST_MAJOR}`,
  (name) => {
    expect(require(`@nestjs/${name}/package.json`).version).toMatch(
      new RegExp(`^${NEST_MAJOR}\\.`),
    );
  },
);
