const WORD = /[\p{L}\p{N}]+/gu;

export function wordsOf(text: string): string[] {
  return text.toLowerCase().match(WORD) ?? [];
}

/** Numbered texts by their words. A term is looked for in each distinct word once, and not in each text. */
export class Vocabulary {
  readonly #holders = new Map<string, number[]>();

  words(): Iterable<string> {
    return this.#holders.keys();
  }

  add(text: string, number: number): void {
    for (const word of wordsOf(text)) {
      const holders = this.#holders.get(word);
      if (!holders) this.#holders.set(word, [number]);
      else if (holders.at(-1) !== number) holders.push(number);
    }
  }

  /** For each of `count` texts, a bit for each term that it holds. A term that is no word is sought in the texts. */
  holding(terms: readonly string[], count: number, textOf: (number: number) => string | undefined): Int32Array {
    const found = new Int32Array(count);
    terms.forEach((term, position) => {
      const mark = (number: number): void => {
        found[number] = (found[number] ?? 0) | (1 << position);
      };
      if (wordsOf(term)[0] === term) {
        for (const [word, holders] of this.#holders) if (word.includes(term)) for (const one of holders) mark(one);
      } else for (let number = 0; number < count; number++) if (textOf(number)?.includes(term)) mark(number);
    });
    return found;
  }
}
