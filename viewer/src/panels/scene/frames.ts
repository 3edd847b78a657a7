import { Box3, Group, Vector3 } from "three";
import type { Frame } from "../../api/scene";
import { repeated } from "./arrays";
import { AXIS_COLORS, bytesOf } from "./colors";
import type { Context } from "./drawing";
import { Label } from "./labels";
import { drawSegments } from "./lines";
import { locate } from "./shapes";

const AXES = [0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 1].map((part) => part * 0.5);

export function originsOf(frames: Frame[]): Map<string, Vector3> {
  return new Map(
    frames.flatMap(({ name, matrix }) =>
      matrix ? [[name, new Vector3().fromArray(matrix, 12)]] : [],
    ),
  );
}

/** The transform tree: axes for each frame, and a thin line to its parent. */
export class FrameTree extends Group {
  readonly #context: Context;
  readonly #frames = new Map<string, Group>();
  #links: Group | undefined;

  /** The style's colour is that of the lines to parents. */
  constructor(context: Context) {
    super();
    this.#context = context;
  }

  /** Gives the objects that it no longer needs. */
  show(frames: Frame[], named: boolean): Group[] {
    const origins = originsOf(frames);
    const retired = this.#links ? [this.#links] : [];
    for (const [name, axes] of this.#frames) {
      if (origins.has(name)) continue;
      retired.push(axes);
      this.#frames.delete(name);
    }
    for (const { name, matrix } of frames) {
      if (!matrix) continue;
      const axes = this.#frames.get(name) ?? this.#addFrame(name);
      axes.matrix.fromArray(matrix);
      for (const part of axes.children) if (part instanceof Label) part.visible = named;
    }
    this.#links = this.#drawLinks(frames, origins);
    this.add(this.#links);
    return retired;
  }

  #addFrame(name: string): Group {
    const colors = new Uint8Array(AXIS_COLORS.flatMap((color) => repeated(color, 2)));
    const stroke = { width: 2, inPixels: true, isGlyph: true };
    const drawing = drawSegments(new Float32Array(AXES), colors, stroke, this.#context);
    locate(drawing);
    const label = new Label({ text: name, size: 11, inPixels: true, look: "plain", color: "" });
    const axes = new Group().add(drawing.object, label);
    axes.matrixAutoUpdate = false;
    this.#frames.set(name, axes);
    this.add(axes);
    return axes;
  }

  #drawLinks(frames: Frame[], origins: Map<string, Vector3>): Group {
    const ends = frames.flatMap(({ name, parent }) => {
      const [from, to] = [origins.get(name), origins.get(parent ?? name)];
      // A link to a far origin, such as UTM's, says nothing and cannot be drawn steadily.
      return from && to && from.distanceTo(to) < 1000 && !from.equals(to) ? [from, to] : [];
    });
    const links = new Group();
    if (ends.length === 0) return links;
    new Box3().setFromPoints(ends).getCenter(links.position);
    const near = ends.flatMap((end) => end.clone().sub(links.position).toArray());
    const color = bytesOf(this.#context.style.color).fill(110, 3);
    const stroke = { width: 1, inPixels: true };
    const drawing = drawSegments(new Float32Array(near), color, stroke, this.#context);
    locate(drawing);
    return links.add(drawing.object);
  }
}
