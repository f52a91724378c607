// Light highlighting for Java and Kotlin. It only cuts text into pieces.

export interface Token {
  kind: "comment" | "string" | "annotation" | "number" | "keyword" | "type" | null;
  text: string;
}

const KEYWORDS = new Set(
  `abstract assert boolean break byte case catch char class continue default do double else enum
   extends false final finally float for fun if implements import instanceof int interface long
   native new null override package permits private protected public record return sealed short
   static super switch synchronized this throw throws transient true try val var void volatile when
   while yield`.split(/\s+/),
);

const TOKEN = new RegExp(
  [
    /(?<comment>\/\/.*|\/\*[^]*?(?:\*\/|$))/,
    /(?<string>"""[^]*?(?:"""|$)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?)/,
    /(?<annotation>@\w+)/,
    /(?<number>\d[\w.]*)/,
    /[\p{L}_$][\p{L}\d_$]*/u,
  ]
    .map((it) => it.source)
    .join("|"),
  "gu",
);

function kindOf({ 0: text, groups }: RegExpExecArray): Token["kind"] {
  const named = (["comment", "string", "annotation", "number"] as const).find((it) => groups?.[it]);
  if (named) return named;
  if (KEYWORDS.has(text)) return "keyword";
  return /^[A-Z].*[a-z]/.test(text) ? "type" : null;
}

/** The tokens of each line. */
export function tokenise(text: string): Token[][] {
  const lines: Token[][] = [[]];
  const add = (kind: Token["kind"], piece: string) =>
    piece.split("\n").forEach((part, at) => {
      if (at > 0) lines.push([]);
      if (part) lines.at(-1)?.push({ kind, text: part });
    });
  let done = 0;
  for (const match of text.matchAll(TOKEN)) {
    const kind = kindOf(match);
    if (!kind) continue;
    add(null, text.slice(done, match.index));
    add(kind, match[0]);
    done = match.index + match[0].length;
  }
  add(null, text.slice(done));
  if (text.endsWith("\n")) lines.pop();
  return lines;
}
