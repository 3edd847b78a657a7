import "./raster.css";
import {
  type KeyboardEvent,
  type MouseEvent,
  type PointerEvent,
  type ReactNode,
  useRef,
  useState,
} from "react";
import { IconButton } from "./IconButton";
import { cellAt, type Lens, type Point, panned, place, WHOLE, zoomed } from "./lens";
import { RasterCanvas } from "./RasterCanvas";
import type { Raster, Shading } from "./raster";
import { useSize } from "./useSize";
import { useWheel } from "./useWheel";

/** A smaller cell would be hidden by its outline. */
const SMALLEST_OUTLINED_CELL = 8;

const ARROW_MOVES: Record<string, Point | undefined> = {
  ArrowLeft: { x: 48, y: 0 },
  ArrowRight: { x: -48, y: 0 },
  ArrowUp: { x: 0, y: 48 },
  ArrowDown: { x: 0, y: -48 },
};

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

function pointIn(element: Element, event: Pick<MouseEvent, "clientX" | "clientY">): Point {
  const { left, top } = element.getBoundingClientRect();
  return { x: event.clientX - left, y: event.clientY - top };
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
    drag.current = { from: pointIn(event.currentTarget, event), placement };
  }

  function move(event: PointerEvent) {
    const to = pointIn(event.currentTarget, event);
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
        <p className="raster-overlay raster-readout" role="tooltip">
          {readout(cell)}
        </p>
      )}
      <div className="raster-overlay raster-zoom">
        <IconButton
          icon="minus"
          label="Shrink"
          disabled={zoom === 1}
          onClick={() => onLens(zoomed(placement, 0.5))}
        />
        <IconButton
          icon="plus"
          label="Magnify"
          disabled={zoom === placement.maxZoom}
          onClick={() => onLens(zoomed(placement, 2))}
        />
        <IconButton icon="fit" label="Fit" disabled={zoom === 1} onClick={() => onLens(WHOLE)} />
      </div>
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
