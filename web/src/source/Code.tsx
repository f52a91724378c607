import { type Token, tokenise } from "./tokens";

export function Tokens({ tokens }: { tokens: Token[] }) {
  return tokens.map(({ kind, text }, at) =>
    kind ? (
      <span key={at} className={`token-${kind}`}>
        {text}
      </span>
    ) : (
      text
    ),
  );
}

/** A short piece of highlighted source. */
export function Code({ text }: { text: string }) {
  return (
    <pre className="code" tabIndex={0}>
      {tokenise(text).map((tokens, at) => (
        <span key={at}>
          <Tokens tokens={tokens} />
          {"\n"}
        </span>
      ))}
    </pre>
  );
}

const wordsOf = (line: string): string[] => line.match(/\w+|[<>=!&|+-]+|[^]/gu) ?? [];

/** One line before and after a change, with the part that differs marked. */
export function Diff(diff: { before: string; after: string; isNarrow?: boolean }) {
  const [before, after] = [diff.before.trim(), diff.after.trim()];
  const [old, fresh] = [wordsOf(before), wordsOf(after)];
  const shorter = Math.min(old.length, fresh.length);
  let [start, end] = [0, 0];
  while (start < shorter && old[start] === fresh[start]) start++;
  while (start + end < shorter && old.at(-1 - end) === fresh.at(-1 - end)) end++;
  // Where the line is cut off at the right, the change must not be.
  const same = old.slice(0, start).join("");
  const lead = diff.isNarrow && same.length > 36 ? `…${same.slice(-24)}` : same;
  const marked = (words: string[]) => (
    <>
      {lead}
      <mark>{words.slice(start, words.length - end).join("")}</mark>
      {words.slice(words.length - end).join("")}
    </>
  );
  return (
    <div className="diff">
      <del title={before}>− {marked(old)}</del>
      <ins title={after}>+ {marked(fresh)}</ins>
    </div>
  );
}
