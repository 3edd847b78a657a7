import type { PanelState } from "../state/layout";
import { findKind } from "./registry";

export function namesOf(panel: PanelState): { title: string; subject?: string } {
  const kind = findKind(panel.kind);
  return { title: kind?.title ?? panel.kind, subject: kind?.subject?.(panel.settings) };
}

/** Such as `Message /imu`. */
export function titleOf(panel: PanelState): string {
  const { title, subject } = namesOf(panel);
  return subject ? `${title} ${subject}` : title;
}
