import * as v from "valibot";
import type { Recording, Topic } from "../api/types";
import { memoryPanel } from "../panels/memory/kind";
import { messagePanel } from "../panels/message/kind";
import { metricsPanel } from "../panels/metrics/kind";
import { plotPanel } from "../panels/plot/kind";
import { sqlPanel } from "../panels/sql/kind";
import { type Area, type PanelState, simplify } from "../state/layout";
import type { PanelKind, Place } from "../state/panelKind";
import type { Suggestion } from "../state/suggestion";
import { PANEL_KINDS } from "./registry";

/** More pictures than this, side by side, are too small on a laptop. The rest become tabs. */
const MOST_ABREAST = 3;
/** The same for pictures above each other, beside a stage. */
const MOST_STACKED = 2;

function standing(kind: PanelKind, settings: object = {}): PanelState {
  return { id: kind.id, kind: kind.id, settings: v.parse(kind.settings, settings) };
}

function tabs(share: number, ...panels: PanelState[]): Area {
  return { share, tabs: panels, front: 0 };
}

function column(share: number, ...areas: Area[]): Area {
  return { share, split: "column", areas };
}

function row(share: number, ...areas: Area[]): Area {
  return { share, split: "row", areas };
}

/** Deals `panels` out to so many areas. */
function spread(panels: PanelState[], count: number): Area[] {
  return Array.from({ length: count }, (_, place) =>
    tabs(1, ...panels.filter((_, index) => index % count === place)),
  );
}

function panelsOfKind(kind: PanelKind, logged: Topic[]): PanelState[] {
  const { id, topics } = kind;
  if (!topics?.automatic) return [];
  const suitable = logged.filter(topics.suits).slice(0, topics.automatic);
  if (topics.gathers) return suitable.length > 0 ? [standing(kind)] : [];
  return suitable.map((topic) => ({
    id: `${id} ${topic.name}`,
    kind: id,
    settings: topics.settingsFor(topic, []),
  }));
}

/** The panels that kinds ask for in a place, each kind's first before any kind's second. */
function topicPanels(recording: Recording, place: Place): PanelState[] {
  const logged = recording.topics.filter((topic) => topic.count > 0);
  return PANEL_KINDS.filter(({ topics }) => (topics?.place ?? "pictures") === place)
    .flatMap((kind) => panelsOfKind(kind, logged).map((panel, rank) => ({ panel, rank })))
    .sort((a, b) => a.rank - b.rank)
    .map(({ panel }) => panel);
}

/** The topics that get no panel of their own. An image's width is not worth a plot. */
export function plainTopics(recording: Recording): Topic[] {
  const isTaken = (topic: Topic) =>
    PANEL_KINDS.some(
      ({ topics }) => topics?.automatic && topics.suits(topic) && !topics.plottable?.(topic),
    );
  return recording.topics.filter((topic) => !isTaken(topic));
}

/** The layout for someone who has set nothing up. Its ids last while topics come and go. */
export function autoLayout(
  recording: Recording,
  suggestion: Suggestion | undefined,
  hasViews: boolean,
): Area {
  const stage = topicPanels(recording, "stage");
  const pictures = topicPanels(recording, "pictures");
  const strip = topicPanels(recording, "strip");
  const plot = standing(plotPanel, { series: suggestion?.sources });
  const message = standing(messagePanel);
  const tools = [standing(sqlPanel), standing(memoryPanel)];
  const metrics = hasViews ? [standing(metricsPanel)] : [];
  const hasNumbers = Boolean(suggestion?.sources.length);
  const plotAndTools = tabs(1, ...(hasNumbers ? [plot, ...tools] : [...tools, plot]));

  if (hasViews && recording.topics.length === 0) return tabs(1, ...metrics);
  if (stage.length > 0) {
    const hasNothingToPlot =
      suggestion?.origin === "none" || plainTopics(recording).every((topic) => topic.static);
    if (hasViews) {
      // A dashboard needs most of the side, so the message moves down beside the plot.
      const below = row(0.38, plotAndTools, tabs(0.75, message, ...strip));
      const side = column(0.37, tabs(0.4, ...pictures), tabs(0.6, ...metrics));
      return simplify(row(1, column(0.63, tabs(0.62, ...stage), below), side));
    }
    const [below, behind] = hasNothingToPlot ? [[], tools] : [[plotAndTools], []];
    const main = column(1, tabs(0.64, ...stage), row(0.36, ...below, tabs(0.75, ...strip)));
    const width = pictures.length + behind.length > 0 ? 0.52 : 0.36;
    const side = column(width, ...spread(pictures, MOST_STACKED), tabs(1, message, ...behind));
    return simplify(row(1, main, side));
  }
  if (pictures.length > 0) {
    const below = row(0.45, plotAndTools, tabs(0.7, ...strip));
    const main = column(0.72, row(0.55, ...spread(pictures, MOST_ABREAST)), below);
    const side = column(hasViews ? 0.45 : 0.28, tabs(0.28, message), tabs(0.72, ...metrics));
    return simplify(row(1, main, side));
  }
  const bottom = row(hasViews ? 0.9 : 0.34, tabs(1, ...metrics, ...tools), tabs(1, ...strip));
  const top =
    suggestion?.origin === "none"
      ? tabs(0.66, message, plot)
      : row(0.66, tabs(0.72, plot), tabs(0.28, message));
  return simplify(column(1, top, bottom));
}
