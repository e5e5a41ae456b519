export type { McpContract, McpContractSource } from './contract.js';
export { diffContracts, type McpContractChange, type McpContractDiff } from './diff-contracts.js';
export { formatContract, parseContract } from './file/contract-text.js';
export { snapshotContract } from './snapshot-contract.js';
