import { useState } from "react";
import { COLOR_MAPS, type ColorMap, cssGradient, isColorMap } from "./colorMaps";
import { Icon } from "./Icon";
import type { ValueRange } from "./raster";

/** What the user chose. What is left out follows the data. */
export interface ScaleChoice {
  map?: ColorMap;
  min?: number;
  max?: number;
}

/** An end that follows the data does not cross one that was chosen. */
export function chosenRange({ min, max }: ScaleChoice, automatic: ValueRange): ValueRange {
  return {
    min: min ?? Math.min(automatic.min, max ?? automatic.min),
    max: max ?? Math.max(automatic.max, min ?? automatic.max),
  };
}

interface EndProps {
  label: string;
  chosen: number | undefined;
  inEffect: number;
  onChange: (value: number | undefined) => void;
}

function End({ label, chosen, inEffect, onChange }: EndProps) {
  // What is being typed, such as `-` or `1.`, is not yet the number's own text.
  const [draft, setDraft] = useState<string>();
  function type(text: string) {
    setDraft(text);
    if (text.trim() === "") onChange(undefined);
    else if (Number.isFinite(Number(text))) onChange(Number(text));
  }
  const short = Number.isInteger(inEffect) && Math.abs(inEffect) < 1e6;
  return (
    <input
      aria-label={label}
      title={`${label}. Leave it empty to follow the data.`}
      inputMode="decimal"
      value={draft ?? chosen ?? ""}
      placeholder={String(short ? inEffect : Number(inEffect.toPrecision(4)))}
      onChange={(event) => type(event.target.value)}
      onBlur={() => setDraft(undefined)}
    />
  );
}

interface Props {
  choice: ScaleChoice;
  range: ValueRange;
  /** The one in effect. Left out for data that has colours of its own. */
  map: ColorMap | undefined;
  onChange: (choice: ScaleChoice) => void;
}

/** The legend of a raster's colours, in which its range and its map are chosen. */
export function ColorScale({ choice, range, map, onChange }: Props) {
  return (
    <div className="color-scale">
      <End
        label="Range start"
        chosen={choice.min}
        inEffect={range.min}
        onChange={(min) => onChange({ ...choice, min })}
      />
      <span className="color-map">
        <span className="color-ramp" style={{ background: cssGradient(map ?? "grey") }} />
        {map && (
          <>
            <Icon name="chevron" />
            <select
              aria-label="Colour map"
              title={`Colour map: ${map}`}
              value={map}
              onChange={({ target }) => {
                if (isColorMap(target.value)) onChange({ ...choice, map: target.value });
              }}
            >
              {COLOR_MAPS.map((name) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          </>
        )}
      </span>
      <End
        label="Range end"
        chosen={choice.max}
        inEffect={range.max}
        onChange={(max) => onChange({ ...choice, max })}
      />
    </div>
  );
}
