import { useState } from "react";
import { Icon, IconButton } from "../parts/Icon";
import { moment } from "../parts/words";
import { useKeys } from "../state/keys";
import { type Place, link } from "../state/place";
import { useConnection, useOverview } from "../state/project";
import { toggleTheme, useTheme } from "../state/theme";
import { Help } from "./Help";
import { OriginSwitch } from "./OriginSwitch";

type Page = Place["page"];

export const PAGES: Record<Page, string> = {
  gaps: "Gaps",
  graph: "Graph",
  coverage: "Coverage",
  review: "Review",
  run: "Run",
};

interface Props {
  page: Page;
  offered: Record<Page, boolean>;
  isRunning: boolean;
}

export function TopBar({ page, offered, isRunning }: Props) {
  const overview = useOverview();
  const { savedAt } = useConnection().backend;
  const isDark = useTheme() === "dark";
  const [showsHelp, setShowsHelp] = useState(false);
  useKeys({
    "?": () => setShowsHelp(true),
    "/": () => document.querySelector<HTMLElement>(".search input")?.focus(),
  });
  const pages = (Object.keys(PAGES) as Page[]).filter((it) => offered[it]);
  return (
    <header className="top-bar">
      <div className="brand" title={`caseharden ${overview.version}`}>
        <Icon name="shield" />
        <span>caseharden</span>
        <h1>{overview.name}</h1>
      </div>
      <nav aria-label="Views">
        {pages.map((it) => (
          <a key={it} href={link({ page: it })} aria-current={it === page ? "page" : undefined}>
            {PAGES[it]}
            {it === "review" && overview.open_proposals > 0 && (
              <span className="tally">{overview.open_proposals}</span>
            )}
            {it === "run" && isRunning && (
              <span className="spinner" role="img" aria-label="in progress" />
            )}
          </a>
        ))}
      </nav>
      {savedAt !== null && (
        <span className="tag" title={`Saved on ${moment(savedAt)}`}>
          Saved report
        </span>
      )}
      <OriginSwitch />
      <div className="tools">
        <IconButton icon="keys" label="Keyboard shortcuts" onClick={() => setShowsHelp(true)} />
        <IconButton
          icon={isDark ? "sun" : "moon"}
          label={isDark ? "Use the light theme" : "Use the dark theme"}
          onClick={toggleTheme}
        />
      </div>
      {showsHelp && <Help onClose={() => setShowsHelp(false)} />}
    </header>
  );
}
