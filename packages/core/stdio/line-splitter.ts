const NEWLINE = 0x0a;

/** Cuts bytes into lines. Unlike `readline`, it holds no more of a line than the limit. */
export class LineSplitter {
  private parts: Buffer[] = [];
  private length = 0;

  constructor(
    private readonly maxBytes: number,
    private readonly onLine: (line: Buffer) => void,
    private readonly onTooLong: () => void,
  ) {}

  push(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      this.append(chunk.subarray(start, end));
      this.endLine();
      start = end + 1;
    }
    this.append(chunk.subarray(start));
  }

  /** Also for the end of the input, where the last line may lack its line break. */
  endLine(): void {
    const line = Buffer.concat(this.parts);
    this.parts = [];
    this.length = 0;
    if (line.some((byte) => byte > 0x20)) this.onLine(line);
  }

  private append(part: Buffer): void {
    if (this.length > this.maxBytes) return;
    this.length += part.length;
    this.parts.push(part);
    if (this.length <= this.maxBytes) return;
    this.parts = [];
    this.onTooLong();
  }
}
