import type uPlot from "uplot";
import { formatPath } from "../../state/fields";
import type { CanvasTheme } from "../../ui/theme";
import type { Band, Lane } from "./scene";
import { colorOf, GREY, labelOf } from "./stateStyle";

// Lengths are in CSS pixels.

/** A band narrower than this is drawn this wide, over its neighbours. */
export const LEAST_BAND_WIDTH = 2;
const CAPTION_HEIGHT = 16;
/** A lower lane has no caption, and only its mark tells it from the others. */
const LEAST_CAPTIONED_HEIGHT = 30;
const LEAST_LABELLED_HEIGHT = 11;
const LEAST_LABELLED_WIDTH = 26;
const LABEL_INSET = 6;
const MARK_SIZE = 8;
const GAP = 2;
const TINT = 0.3;

interface Strip {
  top: number;
  width: number;
  height: number;
}

/** A band as far as it is in sight. */
interface Span {
  band: Band;
  left: number;
  right: number;
}

/** Draws `lanes` at the bottom of `area`, which is in the canvas' pixels. */
export function drawLanes(
  ctx: CanvasRenderingContext2D,
  area: uPlot.BBox,
  lanes: Lane[],
  laneHeight: number,
  theme: CanvasTheme,
): void {
  if (lanes.length === 0) return;
  ctx.save();
  ctx.translate(area.left, area.top + area.height);
  ctx.scale(devicePixelRatio, devicePixelRatio);
  ctx.font = theme.font;
  ctx.textAlign = "left";
  ctx.textBaseline = "middle";
  const width = area.width / devicePixelRatio;
  const caption = laneHeight >= LEAST_CAPTIONED_HEIGHT ? CAPTION_HEIGHT : 0;
  lanes.forEach((lane, index) => {
    const top = (index - lanes.length) * laneHeight + caption;
    const strip = { top, width, height: Math.max(1, laneHeight - caption - GAP) };
    const { topic, path, color } = lane.series;
    ctx.fillStyle = theme.series(color);
    ctx.fillRect(-2 * MARK_SIZE, top + (strip.height - MARK_SIZE) / 2, MARK_SIZE, MARK_SIZE);
    ctx.fillStyle = theme.text;
    if (caption) writeWithin(ctx, `${topic} ${formatPath(path)}`, 0, top - caption / 2, width);
    drawBands(ctx, lane, strip, theme);
  });
  ctx.restore();
}

function drawBands(ctx: CanvasRenderingContext2D, lane: Lane, strip: Strip, theme: CanvasTheme) {
  const { top, width, height } = strip;
  const spans = lane.bands
    .filter(({ from, to }) => to >= 0 && from <= 1)
    .map((band) => ({
      band,
      left: Math.round(Math.max(0, band.from) * width),
      right: Math.round(Math.min(1, band.to) * width),
    }));
  const colors = new Map<string | undefined, string>([[undefined, theme.series(GREY)]]);
  for (const state of new Set(spans.flatMap(({ band }) => band.states))) {
    colors.set(state, theme.series(colorOf(state, lane.series)));
  }
  const fill = (state: string | undefined, ...box: [number, number, number, number]) => {
    ctx.fillStyle = colors.get(state) ?? theme.text;
    ctx.fillRect(...box);
  };

  const isBrief = ({ left, right }: Span) => right - left <= LEAST_BAND_WIDTH;
  const lasting = spans.filter((span) => !isBrief(span));
  for (const { band, left, right } of lasting) {
    // States that take turns lie one above the other.
    const stripe = height / statesOf(band).length;
    statesOf(band).forEach((state, place) => {
      ctx.globalAlpha = TINT;
      fill(state, left, top + place * stripe, right - left, stripe);
      ctx.globalAlpha = 1;
      if (band.from >= 0) fill(state, left, top + place * stripe, 1, stripe);
    });
  }

  // The rarest go on top, so that one fault shows among a thousand ordinary changes.
  const cover = coverOf(spans);
  const ticks = spans
    .filter((span) => isBrief(span) && (span.band.to > 0 || span.band.from >= 0))
    .flatMap(({ band, left }) => statesOf(band).map((state) => ({ state, left })))
    .sort((a, b) => (cover.get(b.state) ?? 0) - (cover.get(a.state) ?? 0));
  for (const { state, left } of ticks) {
    fill(state, Math.min(left, width - LEAST_BAND_WIDTH), top, LEAST_BAND_WIDTH, height);
  }

  if (height < LEAST_LABELLED_HEIGHT) return;
  ctx.fillStyle = getComputedStyle(ctx.canvas).color;
  for (const { band, left, right } of lasting) {
    if (right - left < LEAST_LABELLED_WIDTH) continue;
    const room = right - left - LABEL_INSET - GAP;
    writeWithin(ctx, labelOf(band), left + LABEL_INSET, top + height / 2 + 0.5, room);
  }
}

/** Undefined stands for those of a band that has too many to list. */
function statesOf({ states }: Band): (string | undefined)[] {
  return states.length > 0 ? states : [undefined];
}

/** How many pixels each state has. */
function coverOf(spans: Span[]): Map<string | undefined, number> {
  const cover = new Map<string | undefined, number>();
  for (const { band, left, right } of spans) {
    for (const state of statesOf(band)) {
      cover.set(state, (cover.get(state) ?? 0) + Math.max(1, right - left));
    }
  }
  return cover;
}

/** Cuts `text` short with an ellipsis, or leaves it out if not even a letter fits. */
function writeWithin(
  ctx: CanvasRenderingContext2D,
  text: string,
  x: number,
  y: number,
  room: number,
): void {
  const letters = [...text];
  const whole = ctx.measureText(text).width;
  let count = Math.floor(letters.length * Math.min(1, room / whole));
  const shown = () => (whole <= room ? text : `${letters.slice(0, count).join("")}…`);
  while (count > 0 && ctx.measureText(shown()).width > room) count -= 1;
  if (count > 0) ctx.fillText(shown(), x, y);
}
