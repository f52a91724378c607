// How the page words the server's figures and kinds.

import type {
  Blocked,
  Counter,
  CoverageState,
  EdgeKind,
  EntryKind,
  GraphNode,
  View,
} from "../api/types";

export const STATES: Record<CoverageState, { name: string; meaning: string }> = {
  covered: { name: "Covered", meaning: "All of it ran" },
  partial: { name: "Partly covered", meaning: "Some of it ran" },
  uncovered: { name: "Uncovered", meaning: "None of it ran" },
  stale: { name: "Stale", meaning: "The data is for another build of the class" },
  filtered: { name: "Filtered", meaning: "JaCoCo does not count it" },
  no_code: { name: "No code", meaning: "It is abstract or native, or a framework supplies it" },
  no_data: { name: "No data", meaning: "No coverage has been added" },
};

export const EDGES: Record<EdgeKind, { name: string; why: string }> = {
  direct: { name: "calls", why: "A direct call." },
  dispatch: { name: "dispatches to", why: "A virtual call, which this target can receive." },
  fallback: {
    name: "may call",
    why: "No class that is ever made fits this call, so every class that could is a target.",
  },
  lambda: { name: "refers to", why: "A lambda or a method reference is made here." },
  initialiser: { name: "initialises", why: "Using the class runs its static initialiser." },
  callback: { name: "has a library call", why: "A library can call back into the object." },
  reflection: { name: "reflects on", why: "Reflection with a constant name." },
  bean: { name: "needs the bean", why: "The framework makes or injects this bean." },
  binding: { name: "binds", why: "The framework calls it to read or write the data." },
  event: { name: "notifies", why: "An event is published, and this listens for it." },
  extends: { name: "extends", why: "Inheritance from a superclass." },
  implements: { name: "implements", why: "Inheritance from an interface." },
};

const ENTRIES: Record<EntryKind, string> = {
  main: "main method",
  request: "request",
  exception_handler: "exception handler",
  scheduled: "scheduled",
  listener: "listener",
  lifecycle: "lifecycle",
  aspect: "aspect",
  service: "service",
  public_api: "public API",
};

export const entryName = (entry: NonNullable<GraphNode["entry"]>) =>
  entry.detail ?? ENTRIES[entry.kind];

export const figure = (value: number) => value.toLocaleString("en-GB");

export const count = (value: number, one: string, many = `${one}s`) =>
  `${figure(value)} ${value === 1 ? one : many}`;

export function blockedBy(it: Blocked): string {
  const call = it.through ? `${it.call} through ${it.through}` : it.call;
  const behind = `${count(it.lines.length, "line")} of complexity ${it.complexity}`;
  const mock = it.collaborator ? ` A test can mock ${it.collaborator}.` : "";
  const what = `${it.kind} ${it.is_call ? "call" : "condition"}`;
  return `Blocked by a ${what}: ${call}. Behind it: ${behind}.${mock}`;
}

export const total = (counter: Counter) => counter.covered + counter.missed;

/** Rounded down, as JaCoCo does, so that 100% means that nothing is missed. */
export function percent(counter: Counter): string {
  if (total(counter) === 0) return "n/a";
  const share = (covered: number) => Math.floor((100 * covered) / total(counter));
  const [least, most] = [share(counter.covered), share(counter.covered_at_most ?? counter.covered)];
  return least === most ? `${least}%` : `${least}–${most}%`;
}

export function fraction(counter: Counter, between = " of "): string {
  const most = counter.covered_at_most ?? counter.covered;
  const range = most > counter.covered ? `–${figure(most)}` : "";
  return `${figure(counter.covered)}${range}${between}${figure(total(counter))}`;
}

export const originOf = (view: View) =>
  view === "combined" ? null : view.slice(view.indexOf(":") + 1);

export const isOnly = (view: View) => view.startsWith("only:");

export const viewName = (view: View) =>
  isOnly(view) ? `Only ${originOf(view)}` : (originOf(view) ?? "Combined");

export const fileName = (path: string) => path.slice(path.lastIndexOf("/") + 1);

export const packageOf = (className: string) =>
  className.slice(0, Math.max(0, className.lastIndexOf(".")));

export const moment = (seconds: number) =>
  new Date(seconds * 1000).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

export function duration(seconds: number): string {
  const whole = Math.floor(seconds);
  return whole < 60 ? `${whole} s` : `${Math.floor(whole / 60)} min ${whole % 60} s`;
}

/** `Cart.add(int)` as `Cart.`, `add` and `(int)`. In `Cart static initialiser`, a space divides. */
export function labelParts(label: string): [owner: string, name: string, parameters: string] {
  const bracket = label.includes("(") ? label.indexOf("(") : label.length;
  const dot = label.lastIndexOf(".", bracket) + 1 || label.slice(0, bracket).indexOf(" ") + 1;
  return [label.slice(0, dot), label.slice(dot, bracket), label.slice(bracket)];
}
