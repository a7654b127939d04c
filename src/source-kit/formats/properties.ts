const ESCAPES: Readonly<Record<string, string>> = { t: "\t", n: "\n", r: "\r", f: "\f" };

function unescaped(text: string): string {
  return text.replace(/\\(?:u([\da-fA-F]{4})|(.))/g, (_all, code?: string, letter = "") =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (ESCAPES[letter] ?? letter),
  );
}

export interface Setting {
  readonly key: string;
  readonly value: string;
  readonly line: number;
}

/** A Java properties file's settings, in order. */
export function parseProperties(text: string): Setting[] {
  const settings: Setting[] = [];
  const lines = text.split("\n").entries();
  for (const [position, first] of lines) {
    let line = first.trimStart();
    if (line === "" || /^[#!]/.test(line)) continue;
    while (/(?<!\\)(?:\\\\)*\\$/.test(line)) line = line.slice(0, -1) + (lines.next().value?.[1] ?? "").trimStart();
    const [, key = "", value = ""] = /^((?:[^\\=:\s]|\\.)*)\s*[=:]?\s*(.*)$/s.exec(line) ?? [];
    settings.push({ key: unescaped(key), value: unescaped(value).trim(), line: position + 1 });
  }
  return settings;
}
