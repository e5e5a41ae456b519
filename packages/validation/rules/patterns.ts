const TOKEN = /\\.|\[(?:\\.|[^\\\]])*\]|./gs;
const WILDCARD = /^(\.|\\[SWD]|\[\^.*|\[.*\\[SWD].*)$/s;
const NEEDS_UNICODE_FLAG = /\\[pP]|\\u\{|\\u[dD][89a-fA-F]|[\u{10000}-\u{10FFFF}]/u;

/** The JSON Schema pattern that means what `@Matches` does, if there is one. */
export function patternOf(pattern: unknown, modifiers: unknown): string | undefined {
  const { source, flags } =
    typeof pattern === 'string'
      ? new RegExp(pattern, typeof modifiers === 'string' ? modifiers : '')
      : (pattern as RegExp);
  // A pattern has no flags, and is read as if it had `u`.
  if (/[^dgu]/.test(flags)) return undefined;
  return flags.includes('u') || meansTheSameInUnicode(source) ? source : undefined;
}

/** The pattern that finds a text. */
export function literalPattern(text: string): string {
  return text.replaceAll(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
}

function meansTheSameInUnicode(source: string): boolean {
  try {
    new RegExp(source, 'u');
  } catch {
    return false;
  }
  // An emoji is two characters without the flag and one with it, which shows when they are counted.
  const tokens = source.match(TOKEN) ?? [];
  const counts = tokens.some(
    (token, index) => WILDCARD.test(token) && !['*', '+'].includes(tokens[index + 1] ?? ''),
  );
  return !counts && !NEEDS_UNICODE_FLAG.test(source);
}
