export interface PanelState {
  /** Unique in the page. It is not saved. */
  id: string;
  kind: string;
  /** As `referenceTo` gives it. Left out for the one that is picked in the header. */
  recording?: string;
  settings: unknown;
}

export interface Tabs {
  /** Its part of the split that holds it, relative to its neighbours' shares. */
  share: number;
  tabs: PanelState[];
  /** The index of the tab in front. */
  front: number;
}

export interface Split {
  share: number;
  split: "row" | "column";
  areas: Area[];
}

/** A rectangle of the page. A layout is the outermost one. */
export type Area = Tabs | Split;

const EMPTY_LAYOUT: Area = { share: 1, tabs: [], front: 0 };

let panelsMade = 0;

export function newPanelId(): string {
  panelsMade += 1;
  return `panel-${panelsMade}`;
}

export function panelsOf(area: Area): PanelState[] {
  return "tabs" in area ? area.tabs : area.areas.flatMap(panelsOf);
}

function mapTabs(area: Area, change: (tabs: Tabs) => Area): Area {
  if ("tabs" in area) return change(area);
  return { ...area, areas: area.areas.map((inner) => mapTabs(inner, change)) };
}

export function mapPanels(area: Area, change: (panel: PanelState) => PanelState): Area {
  return mapTabs(area, (group) => ({ ...group, tabs: group.tabs.map(change) }));
}

/** The same picture with no empty area, no split of one, and no split inside one of its direction. */
export function simplify(area: Area): Area {
  if ("tabs" in area) return area;
  const kept = area.areas.filter((inner) => panelsOf(inner).length > 0).map(simplify);
  const total = kept.reduce((sum, { share }) => sum + share, 0);
  const areas = kept.flatMap((inner) => {
    const share = inner.share / total;
    if ("tabs" in inner || inner.split !== area.split) return [{ ...inner, share }];
    return inner.areas.map((part) => ({ ...part, share: part.share * share }));
  });
  if (areas.length > 1) return { ...area, areas };
  return { ...(areas[0] ?? EMPTY_LAYOUT), share: area.share };
}

interface Measured {
  group: Tabs;
  width: number;
  height: number;
}

function measure(area: Area, width: number, height: number): Measured[] {
  if ("tabs" in area) return [{ group: area, width, height }];
  return area.areas.flatMap((inner) =>
    area.split === "row"
      ? measure(inner, width * inner.share, height)
      : measure(inner, width, height * inner.share),
  );
}

/** In CSS pixels. A panel that would be smaller becomes a tab. */
const USEFUL_SIZE = { width: 280, height: 170 };

/** Gives `panel` half of the largest area, in a layout of this size. */
export function addPanel(layout: Area, panel: PanelState, width: number, height: number): Area {
  const simple = simplify(layout);
  const largest = measure(simple, width, height).reduce((best, one) =>
    one.width * one.height > best.width * best.height ? one : best,
  );
  const across = largest.width / USEFUL_SIZE.width;
  const down = largest.height / USEFUL_SIZE.height;
  return simplify(
    mapTabs(simple, (group) => {
      if (group !== largest.group) return group;
      if (Math.max(across, down) < 2) {
        return { ...group, tabs: [...group.tabs, panel], front: group.tabs.length };
      }
      const areas = [
        { ...group, share: 1 },
        { share: 1, tabs: [panel], front: 0 },
      ];
      return { share: group.share, split: across > down ? "row" : "column", areas };
    }),
  );
}
