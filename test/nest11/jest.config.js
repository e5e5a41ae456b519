import base from '../../jest.config.js';
import { readJson, root } from '../../scripts/lib/project.js';

const swapped = Object.keys(readJson('test/nest11/package.json').dependencies).join('|');

/** @type {import('jest').Config} */
export default {
  ...base,
  rootDir: root,
  displayName: 'Nest 11',
  globals: { NEST_MAJOR: 11 },
  moduleNameMapper: {
    [`^(${swapped})(/.*)?$`]: '<rootDir>/test/nest11/node_modules/$1$2',
    ...base.moduleNameMapper,
  },
};
