import type { Measured, Shape } from "../../api/scene";
import type { Topic } from "../../api/types";
import { chosenRange } from "../../ui/ColorScale";
import type { ValueRange } from "../../ui/raster";
import type { Style } from "./drawing";
import type { LayerSettings, SceneSettings } from "./settings";
import { hasShapes } from "./spatialTopics";

/** How many topics are shown without being asked for. A Rerun robot has one for each part. */
const MOST_UNASKED = 64;

export interface Layer {
  /** Left out if the layout names one that the recording lacks. */
  topic: Topic | undefined;
  settings: LayerSettings & { visible: boolean };
}

/** Every topic that can be drawn, and then those that only the layout knows. */
export function layersOf(topics: Topic[], { layers, others }: SceneSettings): Layer[] {
  const listed = new Map(layers.map((layer) => [layer.topic, layer]));
  const present = topics.filter(hasShapes).map((topic, rank) => {
    const own = listed.get(topic.name);
    listed.delete(topic.name);
    const visible = own ? own.visible !== false : others && rank < MOST_UNASKED;
    return { topic, settings: { ...own, topic: topic.name, visible } };
  });
  const absent = [...listed.values()]
    .filter(({ visible }) => visible !== false)
    .map((own) => ({ topic: undefined, settings: { ...own, visible: true } }));
  return [...present, ...absent];
}

export function withLayers(settings: SceneSettings, changed: LayerSettings[]): SceneSettings {
  const layers = new Map([...settings.layers, ...changed].map((layer) => [layer.topic, layer]));
  return { ...settings, layers: [...layers.values()] };
}

export function measuredIn(shapes: Shape[]): Measured[] {
  return shapes.flatMap((shape) => ("values" in shape ? [shape] : []));
}

function rangeOf(shapes: Shape[]): ValueRange {
  const ends = measuredIn(shapes).flatMap(({ min, max }) => [min ?? [], max ?? []].flat());
  return ends.length > 0 ? { min: Math.min(...ends), max: Math.max(...ends) } : { min: 0, max: 1 };
}

export function styleOf(
  layer: LayerSettings,
  shapes: Shape[],
  color: string,
  dark: boolean,
): Style {
  return {
    color,
    map: layer.map ?? "rainbow",
    range: chosenRange(layer, rangeOf(shapes)),
    costs: layer.map !== undefined || layer.topic.includes("costmap"),
    pointSize: layer.point_size,
    opacity: layer.opacity ?? 1,
    dark,
  };
}
