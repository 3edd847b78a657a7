import { useState } from "react";
import { describeAge } from "../../state/atCursor";
import type { TimeView } from "../../state/timeView";
import { countOf } from "../../ui/format";
import { Icon } from "../../ui/Icon";
import type { Style } from "./drawing";
import { LayerOptions } from "./LayerOptions";
import { type Layer, withLayers } from "./layers";
import type { LoadedLayer } from "./loadScene";
import type { LayerSettings, SceneSettings } from "./settings";

const MOST_PROBLEMS = 3;
const GUIDES = [
  ["grid", "Grid"],
  ["axes", "Frames"],
  ["names", "Names"],
] as const;

export interface ShownLayer extends Layer {
  /** Left out while it is hidden, or not loaded yet. */
  loaded: LoadedLayer | undefined;
  style: Style;
}

/** That of its newest item. */
function ageOf({ items, query }: LoadedLayer, view: TimeView | undefined): string | undefined {
  if (items.length === 0) return "empty";
  const times = items.flatMap(({ time }) => time ?? []);
  const [newest = null] = times.sort((a, b) => Number(b - a));
  return describeAge(newest, query, view);
}

/** The server's reasons are phrases. One that starts with a logged name keeps its spelling. */
function asSentence(reason: string): string {
  const capital = reason.replace(/^(an?|its?|the|there|no|nothing|cannot) /, (word) =>
    word.replace(/./, (letter) => letter.toUpperCase()),
  );
  return capital.endsWith(".") ? capital : `${capital}.`;
}

interface RowProps {
  layer: ShownLayer;
  view: TimeView | undefined;
  onChange: (layer: LayerSettings) => void;
}

function LayerRow({ layer: { topic, settings, loaded, style }, view, onChange }: RowProps) {
  const [expanded, setExpanded] = useState(false);
  const shapes = loaded?.items.flatMap((item) => item.shapes) ?? [];
  const problems = loaded?.problems ?? [];
  const age = topic ? loaded && loaded.error === undefined && ageOf(loaded, view) : "missing";
  const hasOwnColor = shapes.some(({ kind }) => kind === "poses" || kind === "frustum");
  return (
    <li className="layer" aria-label={settings.topic}>
      <div className="layer-head">
        <input
          type="checkbox"
          aria-label={`Show ${settings.topic}`}
          checked={settings.visible}
          style={{ accentColor: hasOwnColor ? style.color : undefined }}
          onChange={({ target }) => onChange({ ...settings, visible: target.checked })}
        />
        <button
          type="button"
          title={[settings.topic, topic?.schema].filter(Boolean).join("\n")}
          aria-expanded={expanded}
          onClick={() => setExpanded(!expanded)}
        >
          <span className="layer-name clipped">
            <bdi>{settings.topic}</bdi>
          </span>
          {age && <span className="tag">{age}</span>}
          <Icon name="chevron" />
        </button>
      </div>
      {problems.slice(0, MOST_PROBLEMS).map((problem) => (
        <p key={problem} className="layer-problem">
          {asSentence(problem)}
        </p>
      ))}
      {problems.length > MOST_PROBLEMS && (
        <p className="layer-problem">And {countOf(problems.length - MOST_PROBLEMS, "other")}.</p>
      )}
      {expanded && <LayerOptions layer={settings} {...{ shapes, style, onChange }} />}
    </li>
  );
}

interface Props {
  layers: ShownLayer[];
  view: TimeView | undefined;
  /** Whether frames are named, also where the settings leave that open. */
  names: boolean;
  settings: SceneSettings;
  onSettings: (settings: SceneSettings) => void;
}

export function LayerList({ layers, view, names, settings, onSettings }: Props) {
  const change = (changed: LayerSettings[]) => onSettings(withLayers(settings, changed));
  const anyVisible = layers.some((layer) => layer.settings.visible);
  return (
    <div className="scene-layers">
      <div className="scene-guides">
        {GUIDES.map(([guide, label]) => (
          <label key={guide}>
            <input
              type="checkbox"
              checked={settings[guide] ?? names}
              disabled={guide === "names" && !settings.axes}
              onChange={({ target }) => onSettings({ ...settings, [guide]: target.checked })}
            />
            {label}
          </label>
        ))}
      </div>
      <ul aria-label="Layers">
        {layers.map((layer) => (
          <LayerRow
            key={layer.settings.topic}
            onChange={(changed) => change([changed])}
            {...{ layer, view }}
          />
        ))}
      </ul>
      {layers.length > 3 && (
        <button
          type="button"
          className="link"
          onClick={() => change(layers.map((one) => ({ ...one.settings, visible: !anyVisible })))}
        >
          {anyVisible ? "Hide all" : "Show all"}
        </button>
      )}
    </div>
  );
}
