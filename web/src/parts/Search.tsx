import { type KeyboardEvent, useId, useState } from "react";
import type { Level, Matches } from "../api/types";
import { keepInSight } from "../state/keys";
import { useConnection } from "../state/project";
import { useLoad, useSettled } from "../state/requests";
import { Icon } from "./Icon";
import { Name } from "./Name";
import { packageOf } from "./words";

type Match = Matches["matches"][number];

interface Props {
  label: string;
  level: Level;
  /** With no match for what is typed, as for a glob, `match` is null. */
  onPick(id: string, match: Match | null): void;
}

/** A field that suggests the map's methods or classes. */
export function Search({ label, level, onPick }: Props) {
  const [text, setText] = useState("");
  const [active, setActive] = useState(0);
  const [hasFocus, setHasFocus] = useState(false);
  const list = useId();
  const { backend } = useConnection();
  const typed = text.trim();
  const q = useSettled(typed);
  const found = useLoad({ q, level }, async () => (q ? backend.search(q, level) : { matches: [] }));
  const matches = found.data?.matches ?? [];
  const isCurrent = q === typed && !found.loading;
  const isOpen = hasFocus && typed !== "" && (isCurrent || matches.length > 0);

  function pick(match: Match | undefined) {
    onPick(match?.id ?? typed, match ?? null);
    setText("");
  }

  async function pressed(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      setActive((active + step + matches.length) % (matches.length || 1));
    } else if (event.key === "Escape") {
      setText("");
    } else if (event.key === "Enter" && typed) {
      event.preventDefault();
      // Enter may come before the suggestions for the last letters.
      const late = isCurrent ? null : await backend.search(typed, level).catch(() => null);
      pick(isCurrent ? matches[active] : late?.matches[0]);
    }
  }

  return (
    <div className="search">
      <Icon name="search" />
      <input
        role="combobox"
        aria-label={label}
        aria-expanded={isOpen}
        aria-controls={list}
        aria-autocomplete="list"
        aria-activedescendant={isOpen ? `${list}-${active}` : undefined}
        placeholder={label}
        spellCheck={false}
        autoComplete="off"
        value={text}
        onChange={(event) => {
          setText(event.target.value);
          setActive(0);
        }}
        onKeyDown={pressed}
        onFocus={() => setHasFocus(true)}
        onBlur={() => setHasFocus(false)}
      />
      {isOpen && (
        <ul id={list} role="listbox" tabIndex={-1} onMouseDown={(it) => it.preventDefault()}>
          {matches.map((match, at) => (
            <li
              key={match.id}
              id={`${list}-${at}`}
              role="option"
              aria-selected={at === active}
              ref={at === active ? keepInSight : null}
              onClick={() => pick(match)}
            >
              <Name label={match.label} />
              <small>{packageOf(match.class)}</small>
            </li>
          ))}
          {matches.length === 0 && (
            <li className="muted" role="presentation">
              {found.failure?.message ?? "No name has that in it. Enter takes it as a glob."}
            </li>
          )}
        </ul>
      )}
    </div>
  );
}
