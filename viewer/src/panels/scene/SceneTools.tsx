import type { RefObject } from "react";
import { countOf } from "../../ui/format";
import { Icon } from "../../ui/Icon";
import { Picker } from "../../ui/Picker";
import { TOP_DOWN } from "./framing";
import type { ShownLayer } from "./LayerList";
import type { LoadedScene } from "./loadScene";
import type { Stage } from "./Stage";
import type { SceneSettings } from "./settings";

interface Props {
  layers: ShownLayer[];
  scene: LoadedScene | undefined;
  stage: RefObject<Stage | undefined>;
  /** Whether the list of layers is open. */
  listed: boolean;
  onListed: (listed: boolean) => void;
  settings: SceneSettings;
  onSettings: (settings: SceneSettings) => void;
}

function FramePickers({ layers, scene, stage, settings, onSettings }: Props) {
  const { fixed_frame, follow } = settings;
  const frames = scene?.frames ?? [];
  if (frames.length === 0 && (fixed_frame ?? follow) === undefined) return null;

  // A frame that only data names has no transforms, but that data can be seen in it.
  const named = layers.flatMap(({ loaded }) => loaded?.items.map((item) => item.frame_id) ?? []);
  const fixable = new Set([...frames.map(({ name }) => name), ...named].filter(Boolean));
  const root = fixed_frame === undefined && scene?.fixedFrame;

  /** The camera then looks at that frame, from as far as it was. */
  function startFollowing(frame: string | undefined) {
    const pose = frame === undefined ? undefined : stage.current?.pose;
    onSettings({ ...settings, follow: frame, camera: pose && { ...pose, target: [0, 0, 0] } });
  }

  return (
    <>
      <Picker
        label="Fixed frame"
        value={fixed_frame}
        none={root ? `Root: ${root}` : "Root frame"}
        options={[...fixable].map((value) => ({ value }))}
        onChange={(frame) => onSettings({ ...settings, fixed_frame: frame, camera: undefined })}
      />
      <Picker
        label="Frame to follow"
        value={follow}
        none="Follow nothing"
        options={frames.flatMap(({ name, matrix }) =>
          matrix ? { value: name, label: `Follow ${name}` } : [],
        )}
        onChange={startFollowing}
      />
    </>
  );
}

/** The controls that float along the top of the view. */
export function SceneTools(props: Props) {
  const { layers, stage, listed, onListed } = props;
  const troubled = layers.filter(({ loaded }) => loaded?.problems.length).length;
  return (
    <div className="scene-tools">
      <button
        type="button"
        className="button"
        aria-expanded={listed}
        onClick={() => onListed(!listed)}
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
      <FramePickers {...props} />
      <span className="spacer" />
      <button
        type="button"
        className="button"
        title="Look from above"
        onClick={() => stage.current?.fit(TOP_DOWN)}
      >
        Top
      </button>
      <button
        type="button"
        className="button"
        title="Frame everything"
        onClick={() => stage.current?.fit()}
      >
        Fit
      </button>
    </div>
  );
}
