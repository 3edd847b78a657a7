import "./raster.css";
import { type KeyboardEvent, type PointerEvent, type ReactNode, useRef, useState } from "react";
import { cellAt, type Lens, type Point, panned, place, WHOLE, zoomed } from "./lens";
import { ARROW_MOVES, pointOf } from "./panning";
import { RasterCanvas } from "./RasterCanvas";
import type { Raster, Shading } from "./raster";
import { useSize } from "./useSize";
import { useWheel } from "./useWheel";
import { ZoomButtons } from "./ZoomButtons";

/** A smaller cell would be hidden by its outline. */
const SMALLEST_OUTLINED_CELL = 8;

interface Props {
  /** It must have a cell. */
  raster: Raster;
  shading: Shading;
  /** What the picture shows, for those who cannot see it. */
  description: string;
  /** Stretches a raster that would be thinner than this many pixels. */
  thinnest?: number;
  /** What to say of the cell under the pointer. */
  readout: (cell: Point) => ReactNode;
  /** Kept by the caller, so that it outlasts a moment with nothing to show. */
  lens: Lens;
  onLens: (lens: Lens) => void;
}

/** Shows a raster, to be zoomed, panned and pointed at. */
export function RasterView(props: Props) {
  const { raster, shading, description, thinnest = 1, readout, lens, onLens } = props;
  const surface = useRef<HTMLDivElement>(null);
  const area = useSize(surface);
  const [pointer, setPointer] = useState<Point>();
  const placement = place(raster, area, lens, thinnest);
  const drag = useRef<{ from: Point; placement: typeof placement }>(undefined);
  const laidOut = area.width > 0 && area.height > 0;
  const cell = laidOut && pointer ? cellAt(placement, pointer) : undefined;
  const { x, y, zoom } = placement;

  useWheel(surface, {
    onZoom: (factor) => laidOut && onLens(zoomed(placement, 1 / factor, pointer)),
    onPan: (distance) => laidOut && onLens(panned(placement, { x: -distance * area.width, y: 0 })),
  });

  function press(event: PointerEvent) {
    if (event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    drag.current = { from: pointOf(event), placement };
  }

  function move(event: PointerEvent) {
    const to = pointOf(event);
    setPointer(to);
    if (!drag.current) return;
    const { from } = drag.current;
    onLens(panned(drag.current.placement, { x: to.x - from.x, y: to.y - from.y }));
  }

  function panByKey(event: KeyboardEvent) {
    const by = ARROW_MOVES[event.key];
    if (!by || zoom === 1) return;
    event.preventDefault();
    event.stopPropagation();
    onLens(panned(placement, by));
  }

  return (
    <div className="raster">
      <div
        ref={surface}
        className={zoom > 1 ? "raster-surface zoomed" : "raster-surface"}
        role="application"
        aria-label="Picture: when it is zoomed, the arrow keys pan"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes the arrow keys.
        tabIndex={0}
        onKeyDown={panByKey}
        onPointerDown={press}
        onPointerMove={move}
        onLostPointerCapture={() => {
          drag.current = undefined;
        }}
        onPointerLeave={() => setPointer(undefined)}
        onDoubleClick={() => onLens(WHOLE)}
      >
        {laidOut && <RasterCanvas {...{ raster, shading, placement, description }} />}
        {cell && Math.min(x.cellLength, y.cellLength) >= SMALLEST_OUTLINED_CELL && (
          <div
            className="raster-cell"
            style={{
              left: x.offset + cell.x * x.cellLength,
              top: y.offset + cell.y * y.cellLength,
              width: x.cellLength,
              height: y.cellLength,
            }}
          />
        )}
      </div>
      {cell && (
        <p className="raster-readout" role="tooltip">
          {readout(cell)}
        </p>
      )}
      <ZoomButtons
        onShrink={zoom === 1 ? undefined : () => onLens(zoomed(placement, 0.5))}
        onMagnify={zoom === placement.maxZoom ? undefined : () => onLens(zoomed(placement, 2))}
        onFit={zoom === 1 ? undefined : () => onLens(WHOLE)}
      />
    </div>
  );
}

/** A part of a readout, such as `x 12`. */
export function Reading({ name, children }: { name: string; children: ReactNode }) {
  return (
    <span>
      <span className="soft">{name}</span> {children}{" "}
    </span>
  );
}
