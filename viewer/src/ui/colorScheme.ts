import { useSyncExternalStore } from "react";

const SCHEME_CHOICES = ["system", "light", "dark"] as const;
export type SchemeChoice = (typeof SCHEME_CHOICES)[number];

const STORAGE_KEY = "tailrace.theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const listeners = new Set<() => void>();

function savedChoice(): SchemeChoice {
  try {
    return SCHEME_CHOICES.find((one) => one === localStorage.getItem(STORAGE_KEY)) ?? "system";
  } catch {
    return "system";
  }
}

let choice = savedChoice();

export function isDark(): boolean {
  return document.documentElement.dataset.scheme === "dark";
}

// Only this reads the media query: Chromium skips the change event of one that was read first.
function apply(): void {
  const system = systemIsDark.matches ? "dark" : "light";
  document.documentElement.dataset.scheme = choice === "system" ? system : choice;
  for (const listener of listeners) listener();
}

apply();
systemIsDark.addEventListener("change", apply);

export function chooseScheme(wanted: SchemeChoice): void {
  choice = wanted;
  apply();
  try {
    localStorage.setItem(STORAGE_KEY, wanted);
  } catch {
    // Where the browser denies the page its storage, the choice lasts until a reload.
  }
}

export function onSchemeChange(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function useSchemeChoice(): SchemeChoice {
  return useSyncExternalStore(onSchemeChange, () => choice);
}
