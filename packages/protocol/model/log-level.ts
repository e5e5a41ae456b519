/** The log levels, from the least to the most severe. */
export const LOG_LEVELS = Object.freeze([
  'debug',
  'info',
  'notice',
  'warning',
  'error',
  'critical',
  'alert',
  'emergency',
] as const);

/** The severity of a log message sent to the client. */
export type LoggingLevel = (typeof LOG_LEVELS)[number];

/** Whether a value names a log level. */
export function isLogLevel(value: unknown): value is LoggingLevel {
  return LOG_LEVELS.some((level) => level === value);
}
