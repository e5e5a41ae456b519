/** A template, and how a long URI for it goes: its start, then one piece over and over. */
export interface LongUri {
  readonly template: string;
  readonly start: string;
  readonly piece: string;
}

/** Each operator of RFC 6570, where it can with a neighbour that makes the split ambiguous. */
export const LONG_URIS: readonly LongUri[] = [
  { template: '{a}-{b}-{c}', start: '', piece: 'x-' },
  { template: '{+a}/{+b}/{+c}', start: '', piece: 'x/' },
  { template: '{+a}{#b}', start: 'x#', piece: 'x/' },
  { template: '{a}{.b*}', start: 'x', piece: '.x' },
  { template: 'x{/a*}{/b}', start: 'x', piece: '/x' },
  { template: 'x{;a*,b}', start: 'x', piece: ';a=x' },
  { template: 'x{?a*,b}', start: 'x?a=x', piece: '&a=x' },
  { template: 'x?k=1{&a*}', start: 'x?k=1', piece: '&a=x' },
];

/** Gives each template a scheme of its own. */
export function prefixOf(index: number): string {
  return `t${index}://host/`;
}
