import { type ReactNode, useMemo } from "react";
import type { Topic } from "../../api/types";
import { ColorScale, type ScaleChoice } from "../../ui/ColorScale";
import { formatElement } from "../../ui/formatElement";
import type { Lens, Point } from "../../ui/lens";
import { RasterCaption } from "../../ui/RasterCaption";
import { RasterView, Reading } from "../../ui/RasterView";
import { valuesAt } from "../../ui/raster";
import { channelNames, hasScale, shadingOf } from "./look";
import type { Picture } from "./picture";

export interface Look extends ScaleChoice {
  /** The one to show, of channels that are not colours. */
  channel?: number;
}

interface Props {
  topic: Topic;
  picture: Picture;
  age: string | undefined;
  look: Look;
  onLook: (look: Look) => void;
  lens: Lens;
  onLens: (lens: Lens) => void;
  /** More controls. */
  children: ReactNode;
}

export function PictureView({ topic, picture, age, look, onLook, lens, onLens, children }: Props) {
  const { raster } = picture;
  const { map, min, max, channel = 0 } = look;
  const shading = useMemo(
    () => shadingOf(picture, topic.schema, { map, min, max }, channel),
    [picture, topic.schema, map, min, max, channel],
  );
  const names = channelNames(picture);

  function readout({ x, y }: Point) {
    const values = valuesAt(raster, x, y);
    return (
      <>
        <Reading name="x">{x}</Reading>
        <Reading name="y">{y}</Reading>
        {names.map((name, at) => (
          <Reading key={name} name={name}>
            <strong>{formatElement(values[at] ?? 0, picture.elementType)}</strong>
          </Reading>
        ))}
      </>
    );
  }

  return (
    <>
      <RasterView
        description={`Image of ${topic.name}`}
        {...{ raster, shading, readout, lens, onLens }}
      />
      <div className="raster-controls">
        {children}
        {picture.colorModel === "other" && (
          <select
            aria-label="Channel"
            value={shading.mapped?.channel}
            onChange={({ target }) => onLook({ ...look, channel: target.selectedIndex })}
          >
            {names.map((name, at) => (
              <option key={name} value={at}>
                {name}
              </option>
            ))}
          </select>
        )}
        {hasScale(picture) && (
          <ColorScale
            choice={look}
            range={shading.range}
            map={shading.mapped?.map}
            onChange={(scale) => onLook({ ...look, ...scale })}
          />
        )}
        <RasterCaption
          facts={[`${raster.width} × ${raster.height}`, picture.encoding, picture.frameId]}
          age={age}
        />
      </div>
    </>
  );
}
