import { useEffect, useEffectEvent, useLayoutEffect, useState } from "react";
import { describeError } from "../api/asker";
import type { Recording } from "../api/types";
import { MOST_LAYOUT_BYTES, readSetup, type Setup, writeSetup } from "../state/layoutFile";
import { forgetLink, hasLinkedLayout, linkedText } from "../state/layoutLink";
import { PANEL_KINDS } from "./registry";
import type { Chosen } from "./useLayout";

/** Each set of recordings has its own, so that another robot's file starts with its own topics. */
function storageKey(recordings: Recording[]): string {
  const names = new Set(recordings.map(({ name }) => name));
  return `tailrace.layout ${JSON.stringify([...names].sort())}`;
}

/** Gives nothing, too, where the browser denies the page its storage. Saving then says so. */
function savedText(key: string): string | undefined {
  try {
    return localStorage.getItem(key) ?? undefined;
  } catch {
    return undefined;
  }
}

interface Options {
  recordings: Recording[];
  current: Setup;
  /** Left out while the layout is automatic. */
  origin: Chosen["origin"] | undefined;
  onOpen: (setup: Setup, origin: Chosen["origin"]) => void;
  onReset: () => void;
}

/** Opens layouts from the address, the browser's storage and files, and saves the user's own. */
export function useSavedSetups({ recordings, current, origin, onOpen, onReset }: Options) {
  const [error, setError] = useState<string>();
  const key = storageKey(recordings);

  const refuse = (what: string, cause: unknown) =>
    setError(`${what} cannot be opened. ${describeError(cause)}`);

  const restore = useEffectEvent((from: string) => {
    try {
      const text = savedText(from);
      if (text === undefined) return;
      const saved = readSetup(text, PANEL_KINDS);
      onOpen({ ...saved, time: current.time }, "own");
    } catch (cause) {
      refuse("The saved layout", cause);
    }
  });
  useLayoutEffect(() => {
    if (!hasLinkedLayout()) restore(key);
  }, [key]);

  const followLink = useEffectEvent(() => {
    if (!hasLinkedLayout()) return;
    try {
      onOpen(readSetup(linkedText(), PANEL_KINDS), "link");
      setError(undefined);
    } catch (cause) {
      forgetLink();
      if (origin === undefined) restore(key);
      refuse("The link's layout", cause);
    }
  });
  useLayoutEffect(() => {
    const listener = () => followLink();
    listener();
    addEventListener("hashchange", listener);
    return () => removeEventListener("hashchange", listener);
  }, []);

  // The cursor is not kept: a reload shows the newest data.
  const text = origin === "own" ? writeSetup({ ...current, time: {} }) : undefined;
  useEffect(() => {
    if (text === undefined) return;
    forgetLink();
    try {
      localStorage.setItem(key, text);
    } catch (cause) {
      setError(
        `The browser will not keep this layout, so save it as a file. ${describeError(cause)}`,
      );
    }
  }, [key, text]);

  async function openFile(file: File) {
    try {
      if (file.size > MOST_LAYOUT_BYTES) throw new Error("It is over 1 MiB, so it is no layout.");
      onOpen(readSetup(await file.text(), PANEL_KINDS), "own");
      setError(undefined);
    } catch (cause) {
      refuse(file.name, cause);
    }
  }

  function reset() {
    forgetLink();
    if (savedText(key) !== undefined) localStorage.removeItem(key);
    setError(undefined);
    onReset();
  }

  return { error, dismissError: () => setError(undefined), openFile, reset };
}
