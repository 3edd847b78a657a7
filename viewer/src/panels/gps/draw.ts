import type { Fix } from "../../api/gps";
import type { Time } from "../../api/types";
import type { CanvasTheme } from "../../ui/theme";
import { gridMetres, type Pixel, type Sight } from "./camera";
import { type Leg, splitAt } from "./trail";

const FUTURE_OPACITY = 0.33;
const FIX_RADIUS = 5;

/** One topic on the canvas. */
export interface Layer {
  legs: Leg[];
  /** Where the past ends. Left out if all of it is past. */
  until: Time | undefined;
  fix: Fix | undefined;
}

function circle(context: CanvasRenderingContext2D, { x, y }: Pixel, radius: number) {
  context.moveTo(x + radius, y);
  context.arc(x, y, radius, 0, 2 * Math.PI);
}

function drawGrid(context: CanvasRenderingContext2D, { camera, size, origin }: Sight) {
  const step = gridMetres(camera.metresPerPixel) / camera.metresPerPixel;
  for (let x = origin.x % step; x < size.width; x += step)
    context.fillRect(Math.floor(x), 0, 1, size.height);
  for (let y = origin.y % step; y < size.height; y += step)
    context.fillRect(0, Math.floor(y), size.width, 1);
}

function drawLegs(context: CanvasRenderingContext2D, legs: Leg[], opacity: number) {
  context.globalAlpha = opacity;
  context.lineWidth = 2;
  context.beginPath();
  let pen: Pixel | undefined;
  for (const [from, to] of legs) {
    if (from === to) continue;
    if (from !== pen) context.moveTo(from.x, from.y);
    context.lineTo(to.x, to.y);
    pen = to;
  }
  context.stroke();
  context.beginPath();
  for (const [index, [from, to]] of legs.entries()) {
    const startsLine = legs[index - 1]?.[1] !== from;
    if (startsLine && from.x === to.x && from.y === to.y) circle(context, to, 2);
  }
  context.fill();
}

function drawFix(context: CanvasRenderingContext2D, sight: Sight, fix: Fix | undefined) {
  if (!fix?.place) return;
  const centre = sight.pixelOf(fix.place);
  const radius = (fix.accuracy ?? 0) / sight.camera.metresPerPixel;
  if (radius > FIX_RADIUS) {
    context.beginPath();
    circle(context, centre, radius);
    context.globalAlpha = 0.1;
    context.fill();
    context.globalAlpha = 0.5;
    context.lineWidth = 1;
    context.stroke();
  }
  context.globalAlpha = 1;
  context.beginPath();
  circle(context, centre, FIX_RADIUS + 1);
  context.fill();
  context.save();
  context.shadowColor = "#0006";
  context.shadowBlur = 3;
  context.strokeStyle = "#fff";
  context.lineWidth = 2;
  context.stroke();
  context.restore();
}

/** A layer's colour is that of the series with its index. */
export function draw(canvas: HTMLCanvasElement, sight: Sight, layers: Layer[], theme: CanvasTheme) {
  const context = canvas.getContext("2d");
  if (!context) return;
  canvas.width = Math.round(sight.size.width * devicePixelRatio);
  canvas.height = Math.round(sight.size.height * devicePixelRatio);
  context.scale(devicePixelRatio, devicePixelRatio);
  context.lineJoin = "round";
  context.lineCap = "round";
  context.fillStyle = theme.grid;
  drawGrid(context, sight);

  const eachLayer = (paint: (layer: Layer) => void) => {
    for (const [index, layer] of layers.entries()) {
      context.fillStyle = theme.series(index);
      context.strokeStyle = theme.series(index);
      paint(layer);
    }
  };
  eachLayer(({ legs, until }) => {
    const { past, future } = splitAt(legs, until);
    drawLegs(context, future, FUTURE_OPACITY);
    drawLegs(context, past, 1);
  });
  eachLayer(({ fix }) => drawFix(context, sight, fix));
}
