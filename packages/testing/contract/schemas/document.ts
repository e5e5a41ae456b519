import { unescape } from 'node:querystring';
import { isObject, own, quote, type JsonObject } from '../json.js';
import { CannotJudge } from './budget.js';
import { isSchema, subschemasOf } from './keywords.js';
import { ENTANGLING, UNDERSTOOD } from './understood.js';

/** A whole schema, with its references resolved. It throws if its parts cannot be judged one by one. */
export class SchemaDocument {
  private readonly nodes = new Set<JsonObject>();
  private readonly anchors = new Map<unknown, JsonObject>();
  private readonly targets = new Map<JsonObject, unknown>();

  constructor(readonly root: unknown) {
    if (!isSchema(root)) throw new CannotJudge('is not a JSON Schema');
    this.index(root);
    // A target under an unknown keyword is indexed when found, and this loop then reaches it too.
    for (const node of this.nodes) {
      if (typeof node.$ref !== 'string') continue;
      const target = this.find(node.$ref);
      if (!isSchema(target))
        throw new CannotJudge(`refers to ${quote(node.$ref)}, which is not within it`);
      this.targets.set(node, target);
      this.index(target);
    }
  }

  /** What a node's `$ref` leads to, if it has one. */
  targetOf(node: JsonObject): unknown {
    return this.targets.get(node);
  }

  private index(node: unknown): void {
    if (!isObject(node) || this.nodes.has(node)) return;
    this.nodes.add(node);
    for (const [keyword, value] of Object.entries(node)) {
      if (ENTANGLING.has(keyword)) throw new CannotJudge(`uses "${keyword}"`);
      if (UNDERSTOOD.get(keyword)?.(value) === false)
        throw new CannotJudge(`has ${quote(value)} as its "${keyword}"`);
    }
    if (node.$id !== undefined && node !== this.root) throw new CannotJudge('has a nested "$id"');
    if (node.$anchor !== undefined) this.anchors.set(node.$anchor, node);
    for (const child of subschemasOf(node)) this.index(child);
  }

  private find(reference: string): unknown {
    const [address, encoded = ''] = reference.split('#');
    if (address !== '' && address !== own(this.root, '$id')) return undefined;
    const fragment = unescape(encoded);
    if (fragment !== '' && !fragment.startsWith('/')) return this.anchors.get(fragment);
    return fragment
      .split('/')
      .slice(1)
      .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'))
      .reduce(own, this.root);
  }
}
