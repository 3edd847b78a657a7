import { useSyncExternalStore } from "react";
import { isDark, onSchemeChange } from "./colorScheme";

/** How many `--series-N` colours theme.css defines. */
const PALETTE_SIZE = 8;

export function seriesColor(index: number): string {
  return `var(--series-${index % PALETTE_SIZE})`;
}

/** The colours that a canvas needs, resolved, since it cannot read CSS variables. */
export interface CanvasTheme {
  text: string;
  grid: string;
  font: string;
  series: (index: number) => string;
}

function readTheme(): CanvasTheme {
  const style = getComputedStyle(document.documentElement);
  return {
    text: style.getPropertyValue("--text-soft"),
    grid: style.getPropertyValue("--grid"),
    font: `11px ${style.getPropertyValue("--sans")}`,
    series: (index) => style.getPropertyValue(`--series-${index % PALETTE_SIZE}`),
  };
}

const themes = new Map<boolean, CanvasTheme>();

function currentTheme(): CanvasTheme {
  const theme = themes.get(isDark()) ?? readTheme();
  themes.set(isDark(), theme);
  return theme;
}

export function useCanvasTheme(): CanvasTheme {
  return useSyncExternalStore(onSchemeChange, currentTheme);
}
