import type { McpDescriptor } from '../handlers/handler.js';

/** Callers fall into few groups by what they may see, and each group has its own lists. */
const LISTS_KEPT = 16;

/** The entries of lists as UTF-8 JSON, in one era's shape. Encoding is most of what a list costs. */
export class ListBytes {
  private readonly entries = new WeakMap<McpDescriptor, string>();
  private readonly recent: { readonly list: readonly McpDescriptor[]; readonly bytes: Buffer }[] =
    [];

  constructor(private readonly shape: (descriptor: McpDescriptor) => McpDescriptor) {}

  /** With commas between the entries, and no brackets. */
  of(list: readonly McpDescriptor[]): Buffer {
    const known = this.recent.find(
      (each) =>
        each.list.length === list.length && each.list.every((entry, at) => entry === list[at]),
    );
    if (known) return known.bytes;
    const bytes = Buffer.from(list.map((entry) => this.jsonOf(entry)).join(','));
    if (list.every(Object.isFrozen)) {
      this.recent.unshift({ list: [...list], bytes });
      this.recent.splice(LISTS_KEPT);
    }
    return bytes;
  }

  /** The catalogue's descriptors are frozen. One that a request interceptor made may yet change. */
  private jsonOf(descriptor: McpDescriptor): string {
    const json = this.entries.get(descriptor) ?? JSON.stringify(this.shape(descriptor));
    if (Object.isFrozen(descriptor)) this.entries.set(descriptor, json);
    return json;
  }
}
