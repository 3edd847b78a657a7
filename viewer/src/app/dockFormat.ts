import { Orientation, type SerializedDockview } from "dockview-react";
import { type Area, type PanelState, panelsOf, type Split, simplify } from "../state/layout";
import { titleOf } from "./panelNames";

// Layouts have a shape of their own, so that saved ones do not depend on the docking library's.

type GridNode = SerializedDockview["grid"]["root"];

export const PANEL_COMPONENT = "panel";

/** `along` is the area's size in its parent's direction, and `across` in its own. */
function toNode(area: Area, along: number, across: number): GridNode {
  if ("areas" in area) {
    const data = area.areas.map((inner) => toNode(inner, across * inner.share, along));
    return { type: "branch", size: along, data };
  }
  const views = area.tabs.map(({ id }) => id);
  const data = { id: `group ${views[0]}`, views, activeView: views[area.front] };
  return { type: "leaf", size: along, data };
}

/** `layout` must be simplified, and hold a panel. */
export function toDock(layout: Area, width: number, height: number): SerializedDockview {
  const root: Split =
    "areas" in layout ? layout : { share: 1, split: "row", areas: [{ ...layout, share: 1 }] };
  const isRow = root.split === "row";
  const panels = panelsOf(layout).map((panel) => [
    panel.id,
    { id: panel.id, contentComponent: PANEL_COMPONENT, title: titleOf(panel) },
  ]);
  return {
    grid: {
      root: isRow ? toNode(root, height, width) : toNode(root, width, height),
      width,
      height,
      orientation: isRow ? Orientation.HORIZONTAL : Orientation.VERTICAL,
    },
    panels: Object.fromEntries(panels),
  };
}

/** Puts `panels` where the dock has them, and leaves out those that it has closed. */
export function fromDock({ grid }: SerializedDockview, panels: PanelState[]): Area {
  function toArea({ data, size }: GridNode, isRow: boolean): Area {
    const share = size || 1;
    if (Array.isArray(data)) {
      const areas = data.map((inner) => toArea(inner, !isRow));
      return { share, split: isRow ? "row" : "column", areas };
    }
    const tabs = data.views.flatMap((view) => panels.filter(({ id }) => id === view));
    const front = tabs.findIndex(({ id }) => id === data.activeView);
    return { share, tabs, front: Math.max(0, front) };
  }
  return simplify({ ...toArea(grid.root, grid.orientation === Orientation.HORIZONTAL), share: 1 });
}

/** Equal for layouts that have the same panels in the same places, whatever their settings. */
export function arrangementOf(layout: Area, sizes: "with sizes" | "without sizes"): string {
  const outline = (area: Area): unknown => [
    sizes === "with sizes" && area.share.toFixed(4),
    "tabs" in area
      ? [area.front, area.tabs.map(({ id }) => id)]
      : [area.split, area.areas.map(outline)],
  ];
  return JSON.stringify(outline(layout));
}
