import { SetMetadata } from '@nestjs/common';

/** Options of every seam's decorator. */
export interface McpSeamOptions {
  /** Lower runs first, or further out. Default 0. Equals keep the order of discovery. */
  readonly order?: number;
}

/** One kind of extension: the providers that carry its key and have one of its methods. */
export interface Seam<T> {
  readonly key: symbol;
  readonly methods: readonly (keyof T & string)[];
}

export function defineSeam<T>(name: string, ...methods: (keyof T & string)[]): Seam<T> {
  return { key: Symbol.for(`nestjs-mcp-modules:${name}`), methods };
}

export function joinSeam<T>(seam: Seam<T>, { order = 0 }: McpSeamOptions = {}): ClassDecorator {
  // Adding `Injectable()` here would erase the scope that the class declares.
  return SetMetadata(seam.key, order);
}
