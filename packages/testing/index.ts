// The test client
export { createMcpTestClient } from './client/create-client.js';
export type { McpTestClientOptions } from './client/options.js';
export type { McpTestLog, McpTestTaskUpdate } from './client/records.js';
export type { McpTestClient } from './client/test-client.js';
export type { McpTestAnswer, McpTestAnswers, McpTestQuestion } from './questions/question.js';
export { McpTestError } from './wire/test-error.js';

// Contracts
export {
  diffContracts,
  formatContract,
  parseContract,
  snapshotContract,
  type McpContract,
  type McpContractChange,
  type McpContractDiff,
  type McpContractSource,
} from './contract/index.js';
