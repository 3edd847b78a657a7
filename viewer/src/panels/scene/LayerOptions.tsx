import "../../ui/raster.css";
import type { Shape } from "../../api/scene";
import { ColorScale } from "../../ui/ColorScale";
import { clamp } from "../../ui/clamp";
import { Picker } from "../../ui/Picker";
import type { Style } from "./drawing";
import { measuredIn } from "./layers";
import { LARGEST_POINT, type LayerSettings } from "./settings";

interface Props {
  layer: LayerSettings;
  /** What the layer shows now, which decides what there is to choose. */
  shapes: Shape[];
  style: Style;
  onChange: (layer: LayerSettings) => void;
}

export function LayerOptions({ layer, shapes, style, onChange }: Props) {
  const fields = new Set(shapes.flatMap((shape) => ("fields" in shape && shape.fields) || []));
  const [measured] = measuredIn(shapes);
  const automatic = layer.color_by === undefined && measured;

  function typeSize(text: string) {
    const size = clamp(Number(text), 1, LARGEST_POINT);
    onChange({ ...layer, point_size: text === "" ? undefined : size });
  }

  return (
    <div className="layer-options">
      {(fields.size > 0 || layer.color_by !== undefined) && (
        <div className="layer-option">
          <span className="soft">Colour by</span>
          <Picker
            label="Colour by"
            value={layer.color_by}
            none={automatic ? `Default (${automatic.field})` : "Default"}
            options={[...fields].map((value) => ({ value }))}
            // Another field has another range.
            onChange={(color_by) =>
              onChange({ ...layer, color_by, min: undefined, max: undefined })
            }
          />
        </div>
      )}
      {measured && (
        <ColorScale
          choice={layer}
          range={style.range}
          map={style.map}
          onChange={(choice) => onChange({ ...layer, ...choice })}
        />
      )}
      {shapes.some(({ kind }) => kind === "points") && (
        <label className="layer-option">
          <span className="soft">Point size</span>
          <input
            className="field"
            type="number"
            title="In pixels. Leave it empty for the size that was logged."
            min={1}
            max={LARGEST_POINT}
            placeholder="As logged"
            value={layer.point_size ?? ""}
            onChange={({ target }) => typeSize(target.value)}
          />
        </label>
      )}
      <label className="layer-option">
        <span className="soft">Opacity</span>
        <input
          type="range"
          min={0.1}
          max={1}
          step={0.1}
          value={style.opacity}
          onChange={({ target }) => onChange({ ...layer, opacity: target.valueAsNumber })}
        />
      </label>
    </div>
  );
}
