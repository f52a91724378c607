// Where the user is. It lives in the address, so that links, reloading and history work.

import { useMemo, useSyncExternalStore } from "react";
import type { Direction, Level, View } from "../api/types";

const CHOICES = {
  page: ["gaps", "graph", "coverage", "review", "run"],
  direction: ["callees", "callers"],
  level: ["method", "class"],
  shape: ["layers", "forces", "table"],
  command: ["improve", "mutate", "coverage"],
} as const;

export const MOST_DEPTH = 12;

const START = {
  page: "gaps" as (typeof CHOICES.page)[number],
  view: "combined" as View,
  /** The filter, the page and the selected one of the gaps. */
  q: "",
  offset: 0,
  gap: "",
  root: [] as string[],
  /** The nodes that have been expanded, in that order. */
  open: [] as string[],
  depth: 2,
  direction: "callees" as Direction,
  level: "method" as Level,
  limit: 75,
  generated: false,
  shape: "layers" as (typeof CHOICES.shape)[number],
  /** The selected node, and the class and the line that are shown beside the graph. */
  node: "",
  source: "",
  line: 0,
  proposal: "",
  /** What a run would do, and to which class. */
  command: "improve" as (typeof CHOICES.command)[number],
  target: "",
};

export type Place = typeof START;

/** What makes no sense is ignored, since anyone can edit an address. */
function read(hash: string): Place {
  const fields = new URLSearchParams(hash.slice(1));
  const choices: Record<string, readonly string[] | undefined> = CHOICES;
  const entries = Object.entries(START).map(([name, usual]) => {
    const text = fields.get(name);
    if (text === null || choices[name]?.includes(text) === false) return [name, usual];
    if (Array.isArray(usual)) return [name, fields.getAll(name)];
    if (typeof usual === "number") return [name, /^\d{1,9}$/.test(text) ? Number(text) : usual];
    return [name, typeof usual === "boolean" ? text === "true" : text];
  });
  return Object.fromEntries(entries) as Place;
}

export const here = () => read(location.hash);

/** The address of the current place with these changes. */
export function link(changes: Partial<Place>): string {
  const place = { ...here(), ...changes };
  const fields = new URLSearchParams();
  for (const name of Object.keys(START) as (keyof Place)[]) {
    if (place[name] === START[name]) continue;
    for (const value of [place[name]].flat()) fields.append(name, String(value));
  }
  return `#${fields}`;
}

/** `replace` is for steps too small to go back to, such as a typed letter. */
export function go(changes: Partial<Place>, how: "push" | "replace" = "push") {
  const address = link(changes);
  if (address === (location.hash || "#")) return;
  history[how === "push" ? "pushState" : "replaceState"](null, "", address);
  dispatchEvent(new Event("hashchange"));
}

function subscribe(notify: () => void) {
  addEventListener("hashchange", notify);
  return () => removeEventListener("hashchange", notify);
}

export function usePlace(): Place {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  return useMemo(() => read(hash), [hash]);
}

/** The graph around a method or a class, with its source open. */
export function inGraph(id: string, className: string, line = 0): Partial<Place> {
  return {
    page: "graph",
    level: "method",
    root: [id],
    open: [],
    node: id,
    source: className,
    line,
  };
}
