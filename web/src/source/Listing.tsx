import { useEffectEvent, useLayoutEffect, useMemo, useRef, useState } from "react";
import type { Blocked, Mutant, Source, SourceLine } from "../api/types";
import { Icon } from "../parts/Icon";
import { blockedBy, count, total } from "../parts/words";
import { link } from "../state/place";
import { useSize } from "../state/size";
import { Diff, Tokens } from "./Code";
import { tokenise } from "./tokens";

// Rows have known heights, so a long file needs only those in sight. These match source.css.
const LINE = 20;
const mutantHeight = (mutant: Mutant) => (mutant.diff ? 74 : 34);
/** A file up to this length is there whole, for the browser's own search. */
const WHOLE = 600;
const MARGIN = 600;

const SIGNS = {
  covered: ["✓", "Covered"],
  partial: ["◐", "Partly covered"],
  uncovered: ["✕", "Uncovered"],
} as const;

function stateOf({ instruction, branch }: SourceLine): keyof typeof SIGNS {
  if (instruction.covered === 0) return "uncovered";
  return instruction.missed + branch.missed > 0 ? "partial" : "covered";
}

interface Props {
  source: Source;
  text: string;
  /** The line to scroll to and to point at, or 0. */
  line: number;
  showsMutants: boolean;
}

export function Listing({ source, text, line, showsMutants }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(scroller);
  const [scrolled, setScrolled] = useState(0);
  const [toggled, setToggled] = useState<Record<number, boolean>>({});
  const lines = useMemo(() => tokenise(text), [text]);
  const widest = useMemo(
    () => text.split("\n").reduce((most, it) => Math.max(most, it.length), 0),
    [text],
  );

  const rows = useMemo(() => {
    const measured = source.state === "measured" ? source.lines : [];
    const counters = new Map(measured.map((it) => [it.number, it]));
    const byLine = new Map<number, Mutant[]>();
    for (const it of source.mutants) byLine.set(it.line, [...(byLine.get(it.line) ?? []), it]);
    let bottom = 0;
    return lines.map((tokens, at) => {
      const number = at + 1;
      const mutants = byLine.get(number) ?? [];
      // That a mutant lives on a line which no test runs is no news, so it starts folded.
      const isNews = mutants.some((it) => it.verdict === "survived" || it.caught_by);
      const shown = (toggled[number] ?? (showsMutants && isNews)) ? mutants : [];
      const top = bottom;
      bottom += shown.reduce((sum, it) => sum + mutantHeight(it), LINE);
      return { number, tokens, counters: counters.get(number), mutants, shown, top, bottom };
    });
  }, [lines, source, toggled, showsMutants]);

  const reveal = useEffectEvent(() => {
    const element = scroller.current;
    if (!element) return;
    element.scrollTop =
      (rows[line - 1]?.top ?? 0) - LINE * Math.floor(element.clientHeight / 4 / LINE);
    setScrolled(element.scrollTop);
  });
  useLayoutEffect(() => reveal(), [line, text, showsMutants]);

  const inSight = rows.filter(
    (it) =>
      rows.length <= WHOLE ||
      (it.bottom > scrolled - MARGIN && it.top < scrolled + height + MARGIN),
  );
  return (
    <div
      className="listing"
      ref={scroller}
      tabIndex={0}
      role="group"
      aria-label={`Lines of ${source.file}`}
      onScroll={(it) => rows.length > WHOLE && setScrolled(it.currentTarget.scrollTop)}
    >
      <div
        style={{
          height: rows.at(-1)?.bottom,
          paddingTop: inSight[0]?.top,
          minWidth: `calc(${widest}ch + 148px)`,
        }}
      >
        {inSight.map(({ number, tokens, counters, mutants, shown }) => (
          <div key={number}>
            <div
              className={`line ${counters ? stateOf(counters) : ""}`}
              data-line={number}
              aria-current={number === line ? "location" : undefined}
            >
              <span className="gutter">
                <span className="number">{number}</span>
                <Signs counters={counters} />
                {mutants.length > 0 && (
                  <button
                    className="mutant-count"
                    aria-expanded={shown.length > 0}
                    aria-label={`${count(mutants.length, "surviving mutant")} on line ${number}`}
                    onClick={() => setToggled({ ...toggled, [number]: shown.length === 0 })}
                  >
                    ◆{mutants.length}
                  </button>
                )}
              </span>
              {source.blocked.length > 0 && <Barrier all={source.blocked} line={number} />}
              <code>
                <Tokens tokens={tokens} />
              </code>
            </div>
            {shown.map((mutant) => (
              <InlineMutant key={mutant.id} mutant={mutant} width={width} />
            ))}
          </div>
        ))}
      </div>
    </div>
  );
}

function Signs({ counters }: { counters: SourceLine | undefined }) {
  if (!counters) return null;
  const [sign, name] = SIGNS[stateOf(counters)];
  const { branch } = counters;
  const hasBranches = total(branch) > 0;
  const meaning = hasBranches ? `${name}: ${branch.covered} of ${total(branch)} branches` : name;
  return (
    <span className="signs" role="img" aria-label={meaning} title={meaning}>
      <span>{sign}</span>
      {hasBranches && `${branch.covered}/${total(branch)}`}
    </span>
  );
}

/** A lock on the line that blocks, and a dashed rule beside the lines behind it. */
function Barrier({ all, line }: { all: Blocked[]; line: number }) {
  const here = all.find((it) => it.line === line);
  if (here) {
    return (
      <span className="barrier" role="img" aria-label={blockedBy(here)} title={blockedBy(here)}>
        <Icon name="lock" />
      </span>
    );
  }
  const above = all.find((it) => it.lines.includes(line));
  if (!above) return <span className="barrier" />;
  const meaning = `Behind the ${above.kind} on line ${above.line}`;
  return <span className="barrier behind" role="img" aria-label={meaning} title={meaning} />;
}

function InlineMutant({ mutant, width }: { mutant: Mutant; width: number }) {
  return (
    <div className="inline-mutant" style={{ height: mutantHeight(mutant), width }}>
      <div className="mutant">
        <header>
          <b>◆ {mutant.verdict === "survived" ? "Survived" : "Uncovered"}</b>
          <span title={mutant.description}>{mutant.description}</span>
          {mutant.caught_by && (
            <a href={link({ page: "review", proposal: mutant.caught_by })}>A proposal catches it</a>
          )}
        </header>
        {mutant.diff && <Diff {...mutant.diff} isNarrow />}
      </div>
    </div>
  );
}
