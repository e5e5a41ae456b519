import { quote } from '../json.js';
import { tagsOf } from './overlap.js';
import type { VariantReader } from './variant-reader.js';
import type { Variant } from './variant.js';

const MAX_NAMED = 10;

/** Names alternatives for a message. `others` are those of the schema that lacks them. */
export function describeVariants(
  variants: readonly Variant[],
  others: readonly Variant[],
  reader: VariantReader,
): string {
  const types = new Set(others.map(({ type }) => type));
  const names = variants.map((variant) => {
    if (variant.type === 'boolean' && !types.has('boolean') && hasBothBooleans(variants))
      return 'booleans';
    if (variant.literal !== undefined) return quoteJson(variant.literal);
    const plural = variant.type === 'number' && variant.isInteger ? 'integers' : `${variant.type}s`;
    if (!types.has(variant.type)) return plural;
    const tag = [...tagsOf(variant, reader)].find(([, values]) => values.size === 1);
    if (tag) return `objects whose ${quote(tag[0])} is ${[...tag[1]].map(quoteJson).join()}`;
    const isListed = others.every(({ type, literal }) => type !== variant.type || literal);
    return isListed ? `${plural} outside the enum` : `one of the ${plural} of a union`;
  });
  const distinct = [...new Set(names)];
  const more = distinct.length > MAX_NAMED ? ` and ${distinct.length - MAX_NAMED} more` : '';
  return distinct.slice(0, MAX_NAMED).join(', ') + more;
}

function hasBothBooleans(variants: readonly Variant[]): boolean {
  return ['true', 'false'].every((value) => variants.some(({ literal }) => literal === value));
}

function quoteJson(json: string): string {
  return quote(JSON.parse(json));
}
