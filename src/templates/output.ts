import { checkSize } from "./limits.ts";

/** Rendered text, with the line of the template from which each of its lines comes. */
export class Output {
  text = "";
  readonly lines: number[] = [1];
  /** The last line has only white space so far, so whatever comes next says where it is from. */
  #isBlank = true;

  /** The template's own text moves on through its lines. All that a tag prints is from the line of the tag. */
  write(text: string, line: number, isOwnText: boolean): void {
    this.text += text;
    checkSize(this.text.length);
    const { lines } = this;
    for (let start = 0, own = line; ; own++) {
      const end = text.indexOf("\n", start);
      if (this.#isBlank) lines[lines.length - 1] = isOwnText ? own : line;
      if (end < 0) {
        this.#isBlank &&= text.slice(start).trim() === "";
        return;
      }
      lines.push(line);
      this.#isBlank = true;
      start = end + 1;
    }
  }
}

export type Sink = Pick<Output, "text" | "write">;

class PlainSink {
  text = "";

  write(text: string): void {
    this.text += text;
    checkSize(this.text.length);
  }
}

/** Takes text whose lines are of no interest: that of a macro, or of a `set` block. */
export function plainSink(): Sink {
  return new PlainSink();
}
