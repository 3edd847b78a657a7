import { type KeyboardEvent, type PointerEvent, useLayoutEffect, useRef, useState } from "react";
import type { Time } from "../../api/types";
import { ARROW_MOVES, pointOf } from "../../ui/panning";
import { useCanvasTheme } from "../../ui/theme";
import { useWheel } from "../../ui/useWheel";
import { ZoomButtons } from "../../ui/ZoomButtons";
import { type Camera, formatDistance, gridMetres, type Pixel, type Sight } from "./camera";
import { draw, type Layer } from "./draw";
import { type Leg, pointedAt } from "./trail";

/** A press that moves less is a click. */
const DRAG_PIXELS = 4;

const ZOOM_KEYS: Record<string, number | undefined> = { "+": 0.5, "=": 0.5, "-": 2 };

interface Props {
  sight: Sight;
  layers: Layer[];
  /** The legs that have times to go to. */
  timed: Leg[];
  description: string;
  isFitted: boolean;
  /** Left out to fit the tracks, also as they grow. */
  onCamera: (camera: Camera | undefined) => void;
  onPick: (time: Time) => void;
}

/** Draws tracks, to be panned, zoomed and clicked. */
export function MapSurface({ sight, layers, timed, isFitted, onCamera, ...props }: Props) {
  const surface = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const press = useRef<{ from: Pixel; sight: Sight; drags: boolean }>(undefined);
  const [pointer, setPointer] = useState<Pixel>();
  const theme = useCanvasTheme();
  useLayoutEffect(() => {
    if (canvas.current) draw(canvas.current, sight, layers, theme);
  }, [sight, layers, theme]);
  useWheel(surface, {
    onZoom: (factor) => onCamera(sight.zoomed(factor, pointer)),
    onPan: (distance) => onCamera(sight.panned({ x: -distance * sight.size.width, y: 0 })),
  });

  function move(event: PointerEvent) {
    const to = pointOf(event);
    setPointer(to);
    if (!press.current) return;
    const by = { x: to.x - press.current.from.x, y: to.y - press.current.from.y };
    press.current.drags ||= Math.hypot(by.x, by.y) >= DRAG_PIXELS;
    if (press.current.drags) onCamera(press.current.sight.panned(by));
  }

  function release(event: PointerEvent) {
    const picked = press.current?.drags === false && pointedAt(timed, pointOf(event));
    if (picked) props.onPick(picked.time);
  }

  function onKeyDown(event: KeyboardEvent) {
    const [by, factor] = [ARROW_MOVES[event.key], ZOOM_KEYS[event.key]];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    // While all of it shows, the arrows go on stepping through time.
    if (by && !isFitted) onCamera(sight.panned(by));
    else if (factor) onCamera(sight.zoomed(factor));
    else if (event.key === "0") onCamera(undefined);
    else return;
    event.preventDefault();
  }

  const aim = pointer && pointedAt(timed, pointer);
  const { metresPerPixel } = sight.camera;
  const step = gridMetres(metresPerPixel);
  return (
    <>
      <div
        ref={surface}
        className={aim ? "gps-surface aiming" : "gps-surface"}
        role="application"
        aria-label="Map: plus and minus zoom, the arrow keys then pan, and 0 fits"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes those keys.
        tabIndex={0}
        onKeyDown={onKeyDown}
        onPointerDown={(event) => {
          if (event.button !== 0) return;
          event.currentTarget.setPointerCapture(event.pointerId);
          press.current = { from: pointOf(event), sight, drags: false };
        }}
        onPointerMove={move}
        onPointerUp={release}
        onLostPointerCapture={() => {
          press.current = undefined;
        }}
        onPointerLeave={() => setPointer(undefined)}
        onDoubleClick={() => onCamera(undefined)}
      >
        <canvas ref={canvas} role="img" aria-label={props.description} />
        {aim && <div className="gps-aim" style={{ left: aim.x, top: aim.y }} />}
      </div>
      <svg className="gps-north" viewBox="0 0 16 30" role="img" aria-label="North is up">
        <path d="M8 1l5 14-5-3.5L3 15z" />
        <text x="8" y="27">
          N
        </text>
      </svg>
      <p className="gps-scale" style={{ width: step / metresPerPixel }}>
        {formatDistance(step)}
      </p>
      <ZoomButtons
        onShrink={() => onCamera(sight.zoomed(2))}
        onMagnify={() => onCamera(sight.zoomed(0.5))}
        onFit={isFitted ? undefined : () => onCamera(undefined)}
      />
    </>
  );
}
