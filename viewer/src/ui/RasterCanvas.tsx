import { useLayoutEffect, useRef } from "react";
import { cellsToPaint, type Placement } from "./lens";
import { paint, type Raster, type Shading } from "./raster";

interface Props {
  raster: Raster;
  /** A new object is painted anew. */
  shading: Shading;
  placement: Placement;
  description: string;
}

/** Empties the canvas when it goes: the collector does not see its size, and may leave it for long. */
function useCanvas() {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    const element = canvas.current;
    return () => {
      if (element) element.width = 0;
    };
  }, []);
  return canvas;
}

/** A pixel for each cell, which the browser scales: zooming and panning paint nothing. */
export function RasterCanvas({ raster, shading, placement: { x, y }, description }: Props) {
  const canvas = useCanvas();
  const { first: left, step: across, count: width } = cellsToPaint(x);
  const { first: top, step: down, count: height } = cellsToPaint(y);

  useLayoutEffect(() => {
    const columns = { first: left, step: across, count: width };
    const rows = { first: top, step: down, count: height };
    canvas.current?.getContext("2d")?.putImageData(paint(raster, shading, columns, rows), 0, 0);
  }, [canvas, raster, shading, left, across, width, top, down, height]);

  return (
    <canvas
      ref={canvas}
      role="img"
      aria-label={description}
      width={width}
      height={height}
      style={{
        left: x.offset + left * x.cellLength,
        top: y.offset + top * y.cellLength,
        width: width * across * x.cellLength,
        height: height * down * y.cellLength,
        imageRendering: Math.max(x.cellLength, y.cellLength) >= 2 ? "pixelated" : "auto",
      }}
    />
  );
}
