import { gpsPanel } from "../panels/gps/kind";
import { imagePanel } from "../panels/image/kind";
import { logPanel } from "../panels/log/kind";
import { memoryPanel } from "../panels/memory/kind";
import { messagePanel } from "../panels/message/kind";
import { metricsPanel } from "../panels/metrics/kind";
import { plotPanel } from "../panels/plot/kind";
import { scenePanel } from "../panels/scene/kind";
import { sqlPanel } from "../panels/sql/kind";
import { tensorPanel } from "../panels/tensor/kind";
import type { PanelKind } from "../state/panelKind";

/** Every kind of panel, in the order of the menu. */
export const PANEL_KINDS: readonly PanelKind[] = [
  plotPanel,
  scenePanel,
  imagePanel,
  tensorPanel,
  gpsPanel,
  logPanel,
  messagePanel,
  sqlPanel,
  metricsPanel,
  memoryPanel,
];

export function findKind(id: string): PanelKind | undefined {
  return PANEL_KINDS.find((kind) => kind.id === id);
}
