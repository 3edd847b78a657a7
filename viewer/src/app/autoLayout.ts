import * as v from "valibot";
import type { Recording, Topic } from "../api/types";
import { memoryPanel } from "../panels/memory/kind";
import { messagePanel } from "../panels/message/kind";
import { metricsPanel } from "../panels/metrics/kind";
import { plotPanel } from "../panels/plot/kind";
import { sqlPanel } from "../panels/sql/kind";
import { type Area, type PanelState, simplify } from "../state/layout";
import type { PanelKind } from "../state/panelKind";
import type { Suggestion } from "../state/suggestion";
import { PANEL_KINDS } from "./registry";

/** More pictures than this, side by side, are too small on a laptop. The rest become tabs. */
const MOST_ABREAST = 3;

function standing(kind: PanelKind, settings: object = {}): PanelState {
  return { id: kind.id, kind: kind.id, settings: v.parse(kind.settings, settings) };
}

function tabs(share: number, ...panels: PanelState[]): Area {
  return { share, tabs: panels, front: 0 };
}

/** The panels that kinds ask for, each kind's first before any kind's second. */
function topicPanels(recording: Recording): PanelState[] {
  const logged = recording.topics.filter((topic) => topic.count > 0);
  return PANEL_KINDS.flatMap(({ id, topics }) =>
    logged
      .filter((topic) => topics?.suits(topic))
      .slice(0, topics?.automatic ?? 0)
      .map((topic, rank) => ({
        rank,
        panel: { id: `${id} ${topic.name}`, kind: id, settings: topics?.settingsFor(topic, []) },
      })),
  )
    .sort((a, b) => a.rank - b.rank)
    .map(({ panel }) => panel);
}

/** The topics that get no panel of their own. An image's width is not worth a plot. */
export function plainTopics({ topics }: Recording): Topic[] {
  const opened = PANEL_KINDS.filter((kind) => kind.topics?.automatic);
  return topics.filter((topic) => !opened.some((kind) => kind.topics?.suits(topic)));
}

/** The layout for someone who has set nothing up. Its ids last while topics come and go. */
export function autoLayout(
  recording: Recording,
  suggestion: Suggestion | undefined,
  hasViews: boolean,
): Area {
  const pictures = topicPanels(recording);
  const plot = standing(plotPanel, { series: suggestion?.sources });
  const message = tabs(0.28, standing(messagePanel));
  const tools = [standing(sqlPanel), standing(memoryPanel)];
  const column = (share: number, ...areas: Area[]): Area => ({ share, split: "column", areas });
  const row = (share: number, ...areas: Area[]): Area => ({ share, split: "row", areas });

  const metrics = hasViews ? [standing(metricsPanel)] : [];
  const bottom = tabs(hasViews ? 0.9 : 0.34, ...metrics, ...tools);

  if (hasViews && recording.topics.length === 0) return tabs(1, ...metrics);
  if (pictures.length === 0 && suggestion?.origin === "none") {
    return simplify(column(1, tabs(0.66, standing(messagePanel), plot), bottom));
  }
  if (pictures.length === 0) {
    return simplify(column(1, row(0.66, tabs(0.72, plot), message), bottom));
  }
  const abreast = Array.from({ length: MOST_ABREAST }, (_, place) =>
    tabs(1, ...pictures.filter((_, index) => index % MOST_ABREAST === place)),
  );
  const below = tabs(0.45, ...(suggestion?.sources.length ? [plot, ...tools] : [...tools, plot]));
  const side = column(hasViews ? 0.45 : 0.28, message, tabs(0.72, ...metrics));
  return simplify(row(1, column(0.72, row(0.55, ...abreast), below), side));
}
