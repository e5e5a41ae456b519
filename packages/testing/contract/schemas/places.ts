import type { Finding } from '../finding.js';

/**
 * Keeps each change at no more than `limit` paths, the shortest, since the paths to a shared type can
 * double with each level. A change that has no origin yet is taken to arise in `pair`.
 */
export function atNearestPlaces(findings: Finding[], pair: string, limit: number): Finding[] {
  const traced = findings.map((found, index) => ({
    ...found,
    origin: found.origin ?? `${pair}#${index}`,
  }));
  const counts = new Map<string, number>();
  const kept = new Set<Finding>();
  for (const found of [...traced].sort((a, b) => a.path.length - b.path.length)) {
    const count = (counts.get(found.origin) ?? 0) + 1;
    counts.set(found.origin, count);
    if (count <= limit) kept.add(found);
  }
  return traced.filter((found) => kept.has(found));
}
