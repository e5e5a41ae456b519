const FOREIGN_CHARACTER = /[^A-Za-z0-9+/]/;
const LINE_BREAKS = /[\r\n]/g;

/** Whether clients can decode the value. Like them, it tolerates line breaks and missing padding. */
export function isBase64(value: unknown): value is string {
  if (typeof value !== 'string') return false;
  const joined = value.replace(LINE_BREAKS, '');
  const padding = joined.endsWith('==') ? 2 : Number(joined.endsWith('='));
  const remainder = joined.length % 4;
  if (padding > 0 ? remainder !== 0 : remainder === 1) return false;
  return !FOREIGN_CHARACTER.test(joined.slice(0, joined.length - padding));
}

/** Encodes the bytes of the view alone, and not the rest of a buffer that it shares. */
export function toBase64(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength).toString('base64');
}
