const MAX_LENGTH = 256;

/**
 * Text that a client chose, made safe for any log: short, on one line, and with no control character
 * or half a surrogate pair, for which a database would refuse the whole event.
 */
export function loggable<T extends string | undefined>(text: T): T {
  return text?.slice(0, MAX_LENGTH).replace(/[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu, '\uFFFD') as T;
}
