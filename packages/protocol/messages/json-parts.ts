/** JSON in pieces, so that a long part which many replies share is never copied. */
export class JsonParts {
  constructor(readonly parts: readonly (string | Buffer)[]) {}

  get byteLength(): number {
    return this.parts.reduce((sum, part) => sum + Buffer.byteLength(part), 0);
  }

  toString(): string {
    return this.parts.join('');
  }
}

export type JsonText = string | JsonParts;
