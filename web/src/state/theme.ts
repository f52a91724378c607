import { useSyncExternalStore } from "react";
import { recall, remember } from "./storage";

export type Theme = "light" | "dark";

const DARK = "(prefers-color-scheme: dark)";
const system = matchMedia(DARK);
const listeners = new Set<() => void>();
// Chromium may drop a change event of a list whose `matches` was read first, so another is asked.
const systemTheme = (): Theme => (matchMedia(DARK).matches ? "dark" : "light");

function current(): Theme {
  const chosen = recall("theme");
  return chosen === "light" || chosen === "dark" ? chosen : systemTheme();
}

function show() {
  document.documentElement.dataset.theme = current();
  listeners.forEach((notify) => notify());
}

export function followTheme() {
  system.addEventListener("change", show);
  show();
}

/** Going back to the system's theme follows the system again. */
export function toggleTheme() {
  const other = current() === "dark" ? "light" : "dark";
  remember("theme", other === systemTheme() ? "system" : other);
  show();
}

function subscribe(notify: () => void) {
  listeners.add(notify);
  return () => listeners.delete(notify);
}

export const useTheme = () => useSyncExternalStore(subscribe, current);
