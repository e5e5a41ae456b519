import { jest } from '@jest/globals';
import type { McpLimits } from '../wire/limits.js';
import { Ledger } from './ledger.js';
import { OverBudget, Pool } from './pool.js';

afterEach(() => jest.restoreAllMocks());

it('still counts an old record whose larger successor is refused', () => {
  const limits = { storedBytes: 1000 } as Required<McpLimits>;
  const ledger = new Ledger(new Pool('storedBytes', limits, () => undefined), 1_000_000, 100);
  const now = jest.spyOn(Date, 'now').mockReturnValue(0);
  const drop = jest.fn();
  ledger.add('own', 'a', 300, drop);
  now.mockReturnValue(200);
  ledger.add('second', 'b', 300);
  ledger.add('third', 'c', 300);

  expect(() => ledger.add('own', 'a', 500, drop)).toThrow(OverBudget);
  expect(ledger.pool.used).toBe(900);
  ledger.add('own', 'a', 400, drop);
  expect(ledger.pool.used).toBe(1000);
  expect(drop).not.toHaveBeenCalled();
});
