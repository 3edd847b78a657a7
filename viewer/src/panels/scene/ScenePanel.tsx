import "./scene.css";
import { useMemo, useRef, useState } from "react";
import { queryAtCursor, timeToAsk } from "../../state/atCursor";
import type { PanelProps } from "../../state/panelKind";
import { useBulkQuery } from "../../state/useBulkQuery";
import { useStable } from "../../state/useStable";
import { isDark } from "../../ui/colorScheme";
import { FailureNotice } from "../../ui/FailureNotice";
import { Notice } from "../../ui/Notice";
import { Panel } from "../../ui/Panel";
import { useCanvasTheme } from "../../ui/theme";
import { LayerList, type ShownLayer } from "./LayerList";
import { layersOf, styleOf } from "./layers";
import { loadScene, type SceneRequest } from "./loadScene";
import { SceneTools } from "./SceneTools";
import type { Content, Stage } from "./Stage";
import type { SceneSettings } from "./settings";
import { Viewport } from "./Viewport";

function Emptiness({ layers }: { layers: ShownLayer[] }) {
  if (layers.length === 0) {
    return (
      <Notice icon="cube" title="Nothing to draw in 3D">
        Transforms, clouds, scans, maps, markers and robots show here once they are logged.
      </Notice>
    );
  }
  const advice = layers.some(({ loaded }) => loaded?.problems.length)
    ? "The list of layers says what is wrong."
    : layers.some(({ settings }) => settings.visible)
      ? "No layer has anything at the cursor."
      : "Every layer is hidden.";
  return (
    <Notice icon="cube" title="Nothing to draw">
      {advice}
    </Notice>
  );
}

export function ScenePanel({ settings, onSettings, recording, view }: PanelProps<SceneSettings>) {
  const stage = useRef<Stage>(undefined);
  const [listed, setListed] = useState(false);
  const theme = useCanvasTheme();
  const chosen = layersOf(recording.topics, settings);
  const request: SceneRequest = {
    layers: chosen.flatMap(({ topic, settings: { visible, color_by } }) =>
      topic && visible ? [{ ...queryAtCursor(recording.id, topic, view), color_by }] : [],
    ),
    transforms: {
      recording: recording.id,
      timeline: view?.timeline.name ?? "log_time",
      at: timeToAsk(view),
      fixed_frame: settings.fixed_frame,
    },
  };
  const outcome = useBulkQuery(request, loadScene);
  const scene = outcome?.answer;

  const layers = chosen.map((layer, index): ShownLayer => {
    const loaded = layer.settings.visible ? scene?.layers.get(layer.settings.topic) : undefined;
    const shapes = loaded?.items.flatMap((item) => item.shapes) ?? [];
    const style = styleOf(layer.settings, shapes, theme.series(index), isDark());
    return { ...layer, loaded, style };
  });
  const { follow, grid, axes, names = request.layers.length === 0 } = settings;
  const styles = layers.flatMap(({ loaded, style }) =>
    loaded ? [{ topic: loaded.query.topic, style }] : [],
  );
  const looks = useStable({ styles, follow, grid, axes, names });
  const content = useMemo(
    (): Content => ({
      ...looks,
      layers: looks.styles.map((layer) => ({
        ...layer,
        items: scene?.layers.get(layer.topic)?.placed ?? [],
      })),
      fixedFrame: scene?.fixedFrame ?? null,
      frames: scene?.frames ?? [],
    }),
    [scene, looks],
  );

  const hasAxes = axes && content.frames.some(({ matrix }) => matrix);
  const isEmpty = !hasAxes && content.layers.every(({ items }) => items.length === 0);
  return (
    <Panel className="scene">
      {listed && <LayerList {...{ layers, view, names, settings, onSettings }} />}
      <div className="scene-view">
        <SceneTools
          onListed={setListed}
          {...{ layers, scene, stage, listed, settings, onSettings }}
        />
        {outcome && isEmpty && (
          <div className="scene-empty">
            {outcome.error === undefined ? (
              <Emptiness layers={layers} />
            ) : (
              <FailureNotice error={outcome.error} gone={outcome.gone} />
            )}
          </div>
        )}
        <Viewport
          ref={stage}
          content={content}
          camera={settings.camera}
          onCamera={(camera) => onSettings({ ...settings, camera })}
        />
      </div>
    </Panel>
  );
}
