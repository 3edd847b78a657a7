import { lazy, Suspense } from "react";
import * as v from "valibot";
import { definePanel, type PanelProps } from "../../state/panelKind";
import { Icon } from "../../ui/Icon";
import { type SceneSettings, SETTINGS } from "./settings";
import { hasPlainNumbers, hasShapes, hasTransforms } from "./spatialTopics";

// three.js is as large as the rest of the page, so it is loaded only once it is needed.
const ScenePanel = lazy(async () => ({ default: (await import("./ScenePanel")).ScenePanel }));

function LazyScenePanel(props: PanelProps<SceneSettings>) {
  return (
    <Suspense>
      <ScenePanel {...props} />
    </Suspense>
  );
}

export const scenePanel = definePanel<SceneSettings>({
  id: "scene",
  title: "3D",
  description: "Clouds, maps, markers and robots",
  icon: <Icon name="cube" />,
  settings: SETTINGS,
  subject: ({ layers, others }) =>
    layers.flatMap(({ topic, visible }) => (others || visible === false ? [] : topic)).join(", "),
  topics: {
    suits: (topic) => hasShapes(topic) || hasTransforms(topic),
    settingsFor: (topic) =>
      v.parse(SETTINGS, { layers: hasShapes(topic) ? [{ topic: topic.name }] : [], others: false }),
    automatic: 1,
    place: "stage",
    gathers: true,
    plottable: hasPlainNumbers,
  },
  View: LazyScenePanel,
});
