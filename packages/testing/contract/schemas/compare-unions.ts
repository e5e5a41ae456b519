import { gravity, type Finding } from '../finding.js';
import { isWithinBounds } from './bounds.js';
import { compareVariants } from './compare-variants.js';
import type { Comparison } from './comparison.js';
import { describeVariants } from './describe-variants.js';
import { tagsDiffer, tagsOf } from './overlap.js';
import type { Variant } from './variant.js';

/**
 * Every value that a client may send must still be taken, and every value that it may get must have
 * been promised. So each alternative of that side, a claim, needs a cover on the other.
 */
export function compareUnions(olds: Variant[], news: Variant[], comparison: Comparison): Finding[] {
  const isInput = comparison.direction === 'input';
  const [claims, covers] = isInput ? [olds, news] : [news, olds];
  const candidatesOf = candidateFinder(claims, covers, comparison);
  const findings: Finding[][] = [];
  const uncovered: Variant[] = [];
  const used = new Set<Variant | string>();

  for (const claim of claims) {
    const tried = candidatesOf(claim).map((cover) => {
      const [was, now] = isInput ? [claim, cover] : [cover, claim];
      return { cover, found: compareVariants(was, now, comparison) };
    });
    const [best] = tried.sort(
      (a, b) => gravity(a.found) - gravity(b.found) || a.found.length - b.found.length,
    );
    if (best === undefined) uncovered.push(claim);
    else findings.push(best.found);
    if (best && best.cover.literal === claim.literal) used.add(claim.literal ?? best.cover);
  }

  // Where strings gave way to an enum of strings, its members are not new.
  const wholeTypes = new Set(uncovered.filter(isWhole).map(({ type }) => type));
  const spare = covers.filter(
    (cover) => !used.has(cover.literal ?? cover) && (isWhole(cover) || !wholeTypes.has(cover.type)),
  );
  const [lost, gained] = isInput ? [uncovered, spare] : [spare, uncovered];
  const verb = isInput ? 'takes' : 'gives';
  if (lost.length > 0) {
    const what = describeVariants(lost, news, comparison.before);
    findings.push([comparison.narrowed(`It no longer ${verb} ${what}.`)]);
  }
  if (gained.length > 0) {
    const what = describeVariants(gained, olds, comparison.after);
    findings.push([comparison.widened(`It now also ${verb} ${what}.`)]);
  }
  return [...new Map(findings.flat().map((each) => [asTold(each), each])).values()];
}

function asTold({ verdict, path, message }: Finding): string {
  return JSON.stringify([verdict, path, message]);
}

function candidateFinder(
  claims: Variant[],
  covers: Variant[],
  { direction, before, after, budget }: Comparison,
): (claim: Variant) => Variant[] {
  const [ofClaims, ofCovers] = direction === 'input' ? [before, after] : [after, before];
  const wholes = covers.filter(isWhole);
  const byLiteral = new Map<string | undefined, Variant[]>();
  for (const cover of covers) {
    const alike = byLiteral.get(cover.literal) ?? [];
    alike.push(cover);
    byLiteral.set(cover.literal, alike);
  }
  // A lone object is compared field by field, even if one of its enums changed wholly.
  const isChoice = [claims, covers].some(
    (variants) => variants.filter(({ type }) => type === 'object').length > 1,
  );

  return (claim) => {
    budget.spend(1 + wholes.length / 8);
    const ofType = wholes.filter(({ type }) => type === claim.type);
    if (claim.literal !== undefined) {
      const value: unknown = JSON.parse(claim.literal);
      const inRange = ofType.filter((cover) => isWithinBounds(cover, value));
      return [...(byLiteral.get(claim.literal) ?? []), ...inRange];
    }
    if (!isChoice) return ofType;
    return ofType.filter((cover) => !tagsDiffer(tagsOf(claim, ofClaims), tagsOf(cover, ofCovers)));
  };
}

function isWhole({ literal }: Variant): boolean {
  return literal === undefined;
}
