import { useEffect, useEffectEvent } from "react";

export interface Shortcut {
  /** As `KeyboardEvent.key` gives them, with letters in lower case. */
  keys: string[];
  description: string;
  run: () => void;
}

/** Whether the key already means something, to the browser or to what has the focus. */
function isTaken(event: KeyboardEvent): boolean {
  const { target, key, altKey, ctrlKey, metaKey } = event;
  // Many keyboards need Alt, or AltGr which reads as Ctrl+Alt, to type a bracket.
  const isCommand = metaKey || (altKey ? !/^[^a-z]$/i.test(key) : ctrlKey);
  if (isCommand || event.defaultPrevented) return true;
  const takers = `input, textarea, select, dialog[open]${key === " " ? ", button" : ""}`;
  return target instanceof Element && target.closest(takers) !== null;
}

export function useShortcuts(shortcuts: Shortcut[]): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const shortcut = shortcuts.find(({ keys }) => keys.includes(key));
    if (!shortcut || isTaken(event)) return;
    event.preventDefault();
    shortcut.run();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKeyDown(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
}
