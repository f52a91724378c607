import { useLayoutEffect, useEffectEvent } from "react";

/** Single-key shortcuts. They rest while text is being typed or a dialogue is open. */
export function useKeys(keys: Record<string, () => void>) {
  const pressed = useEffectEvent((event: KeyboardEvent) => {
    const action = keys[event.key];
    const isTyping = (event.target as Element).matches("input:not([type=checkbox]), select");
    if (!action || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    // Holding a key down may move through a list, but must not apply all that is in it.
    if (event.repeat && !"jk".includes(event.key)) return;
    if (document.querySelector("dialog[open]")) return;
    event.preventDefault();
    action();
  });
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent) => pressed(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
}

/** As the `ref` of a list's selected item, keeps that item in sight. */
export function keepInSight(element: HTMLElement | null) {
  element?.scrollIntoView({ block: "nearest" });
}
