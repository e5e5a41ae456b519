/** What one client may cost. Passing a limit gives a refusal that names it. */
export interface McpLimits {
  /** Bytes of one request body, after decompression, or of one stdio line. Default 4 MiB. */
  readonly bodyBytes: number;
  /** Nesting of a message, and of JSON text sent in place of an argument. Default 128. */
  readonly jsonDepth: number;
  /** Messages in one 2025-03-26 batch. Default 100. */
  readonly batchSize: number;
  /** Bytes of a resource URI. Default 8 KiB. */
  readonly uriBytes: number;
  /** Violations listed in one reply. Default 50. */
  readonly violations: number;
}

export const DEFAULT_LIMITS: McpLimits = {
  bodyBytes: 4 * 1024 * 1024,
  jsonDepth: 128,
  batchSize: 100,
  uriBytes: 8 * 1024,
  violations: 50,
};

/** The words by which every refusal names its limit, so that an operator finds the option. */
export function describeLimit(limits: McpLimits, name: keyof McpLimits): string {
  return `the limit of ${limits[name]} (limits.${name})`;
}
