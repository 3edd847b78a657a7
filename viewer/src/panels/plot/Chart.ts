import "uplot/dist/uPlot.min.css";
import uPlot from "uplot";
import type { Series } from "../../state/series";
import type { Tick } from "../../state/ticks";
import type { CanvasTheme } from "../../ui/theme";
import { drawLanes } from "./drawLanes";
import { type Frame, levelOf, MARGIN } from "./frame";
import type { Line } from "./scene";

/** Samples are marked with dots once they are on average this many pixels apart. */
const DOT_SPACING = 14;

/**
 * Draws frames with uPlot, for one set of series. Both of uPlot's scales run from 0 to 1, because
 * its own ticks give up on the 19 digits that times and 64-bit values have.
 */
export class Chart {
  readonly #plot: uPlot;
  readonly #series: Series[];
  #frame: Frame | undefined;

  /** `series` must not be empty. */
  constructor(parent: HTMLElement, series: Series[], theme: CanvasTheme) {
    const unit: uPlot.Scale = { time: false, auto: false, range: [0, 1] };
    const axis = (scale: string, ticks: () => Tick[] | undefined): uPlot.Axis => ({
      scale,
      font: theme.font,
      stroke: theme.text,
      gap: 6,
      space: 1,
      ticks: { show: false },
      grid: { stroke: theme.grid, width: 1 },
      splits: () => ticks()?.map((tick) => tick.at) ?? [],
      values: () => ticks()?.map((tick) => tick.label) ?? [],
    });
    const line = ({ color }: Series): uPlot.Series => ({
      facets: [{ scale: "x" }, { scale: "y" }],
      stroke: theme.series(color),
      width: 1.25,
      paths: uPlot.paths.linear?.(),
      points: { show: () => false, filter: () => null },
    });
    const options: uPlot.Options = {
      // In this mode every series has times of its own.
      mode: 2,
      width: 0,
      height: 0,
      padding: [MARGIN.top, MARGIN.right, 0, 0],
      legend: { show: false },
      cursor: { show: false },
      scales: { x: unit, y: unit },
      axes: [
        { ...axis("x", () => this.#frame?.timeTicks), size: MARGIN.bottom },
        { ...axis("y", () => this.#frame?.valueTicks), size: () => this.#frame?.marginLeft ?? 0 },
      ],
      series: [{}, ...series.map(line)],
      hooks: { draw: [() => this.#drawOverLines(theme)] },
    };
    this.#series = series;
    this.#plot = new uPlot(options, faceted(series.map(() => [[], []])), parent);
  }

  draw(frame: Frame): void {
    this.#frame = frame;
    // A lane is an empty series to uPlot, which needs at least one.
    const columns = this.#series.map((series) => {
      const line = frame.lines.find((one) => one.series === series);
      return line ? columnsOf(line, frame) : [[], []];
    });
    this.#plot.batch(() => {
      this.#plot.setData(faceted(columns), false);
      this.#plot.setSize(frame.size);
      this.#plot.redraw(true, true);
    });
  }

  destroy(): void {
    this.#plot.destroy();
  }

  #drawOverLines(theme: CanvasTheme): void {
    const frame = this.#frame;
    if (!frame) return;
    for (const line of frame.lines) this.#drawDots(line, frame, theme);
    const { ctx, bbox } = this.#plot;
    drawLanes(ctx, bbox, frame.lanes, frame.laneHeight, theme);
  }

  /** Marks sparse samples, and any sample between two gaps, which no line would show. */
  #drawDots(line: Line, frame: Frame, theme: CanvasTheme): void {
    const { ctx, bbox } = this.#plot;
    const sparse = !line.static && line.xs.length * DOT_SPACING < frame.size.width;
    const isGap = (at: number) => (line.values[at] ?? null) === null;
    const dots = new Path2D();
    const radius = 2.5 * devicePixelRatio;
    line.xs.forEach((x, at) => {
      const value = line.values[at];
      if (typeof value !== "number" || x < 0 || x > 1) return;
      if (!sparse && !(isGap(at - 1) && isGap(at + 1))) return;
      const left = bbox.left + x * bbox.width;
      const top = bbox.top + (1 - levelOf(value, frame)) * bbox.height;
      dots.moveTo(left + radius, top);
      dots.arc(left, top, radius, 0, 2 * Math.PI);
    });
    ctx.save();
    ctx.fillStyle = theme.series(line.series.color);
    ctx.fill(dots);
    ctx.restore();
  }
}

/**
 * The first and the last sample may be years beyond the edges, where a canvas loses its precision.
 * Each is moved along its segment to one width away.
 */
function columnsOf(line: Line, frame: Frame): (number | null)[][] {
  const xs = [...line.xs];
  const levels = line.values.map((value) => (value === null ? null : levelOf(value, frame)));
  const pullIn = (outer: number, inner: number, x: number) => {
    const [far = x, near = x, farLevel, nearLevel] = [
      xs[outer],
      xs[inner],
      levels[outer],
      levels[inner],
    ];
    if (Math.sign(far - x) * Math.sign(near - x) >= 0) return;
    xs[outer] = x;
    if (farLevel == null || nearLevel == null) return;
    levels[outer] = nearLevel + ((farLevel - nearLevel) * (x - near)) / (far - near);
  };
  pullIn(0, 1, -1);
  pullIn(xs.length - 1, xs.length - 2, 2);
  return [xs, levels];
}

/** uPlot's types describe only the data of its first mode. */
function faceted(columns: (number | null)[][][]): uPlot.AlignedData {
  return [null, ...columns] as unknown as uPlot.AlignedData;
}
