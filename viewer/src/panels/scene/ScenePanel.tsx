import "./scene.css";
import { useMemo, useRef, useState } from "react";
import { queryAtCursor, ridesTheEnd } from "../../state/atCursor";
import type { PanelProps } from "../../state/panelKind";
import { useBulkQuery } from "../../state/useBulkQuery";
import { useStable } from "../../state/useStable";
import { isDark } from "../../ui/colorScheme";
import { FailureNotice } from "../../ui/FailureNotice";
import { countOf } from "../../ui/format";
import { Icon } from "../../ui/Icon";
import { IconButton } from "../../ui/IconButton";
import { Notice } from "../../ui/Notice";
import { Panel } from "../../ui/Panel";
import { Picker } from "../../ui/Picker";
import { useCanvasTheme } from "../../ui/theme";
import { TOP_DOWN } from "./framing";
import { LayerList, type ShownLayer } from "./LayerList";
import { layersOf, styleOf } from "./layers";
import { loadScene, type SceneRequest } from "./loadScene";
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
      at: view && !ridesTheEnd(view) ? view.cursor : undefined,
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
  const { follow, grid, axes, names } = settings;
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

  /** The camera then looks at that frame, from where it was. */
  function startFollowing(frame: string | undefined) {
    const pose = frame === undefined ? undefined : stage.current?.pose;
    onSettings({ ...settings, follow: frame, camera: pose && { ...pose, target: [0, 0, 0] } });
  }

  const troubled = layers.filter(({ loaded }) => loaded?.problems.length).length;
  // A frame that only data names has no transforms, but that data can be seen in it.
  const dataFrames = layers.flatMap(({ loaded }) => loaded?.items.map((it) => it.frame_id) ?? []);
  const frameNames = new Set([...content.frames.map(({ name }) => name), ...dataFrames]);
  const fixable = [...frameNames].filter(Boolean).map((value) => ({ value }));
  const followable = content.frames.flatMap(({ name, matrix }) => (matrix ? { value: name } : []));
  const hasFrames = content.frames.length > 0 || (settings.fixed_frame ?? follow) !== undefined;
  const isEmpty =
    !(axes && followable.length) && content.layers.every(({ items }) => !items.length);
  const root = settings.fixed_frame === undefined && content.fixedFrame;

  const tools = (
    <>
      <button
        type="button"
        className="button"
        aria-expanded={listed}
        onClick={() => setListed(!listed)}
      >
        <Icon name="layers" />
        Layers
        {troubled > 0 && (
          <span className="scene-warning" title={`${countOf(troubled, "layer")} with problems`}>
            <Icon name="warning" />
            {troubled}
          </span>
        )}
      </button>
      {hasFrames && (
        <>
          <Picker
            label="Fixed frame"
            value={settings.fixed_frame}
            none={root ? `In ${root}` : "In the root frame"}
            options={fixable}
            onChange={(fixed_frame) => onSettings({ ...settings, fixed_frame, camera: undefined })}
          />
          <Picker
            label="Frame to follow"
            value={follow}
            none="Follow nothing"
            options={followable.map(({ value }) => ({ value, label: `Follow ${value}` }))}
            onChange={startFollowing}
          />
        </>
      )}
      <span className="spacer" />
      <IconButton icon="top" label="Look from above" onClick={() => stage.current?.fit(TOP_DOWN)} />
      <IconButton icon="frame" label="Fit everything" onClick={() => stage.current?.fit()} />
    </>
  );
  return (
    <Panel className="scene" tools={tools}>
      <div className="scene-body">
        {listed && <LayerList {...{ layers, view, settings, onSettings }} />}
        <div className="scene-view">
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
      </div>
    </Panel>
  );
}
