import { type Camera, Object3D, Vector3 } from "three";
import type { TextShape } from "../../api/scene";
import { clamp } from "../../ui/clamp";
import { truncate } from "../../ui/format";
import { atOrigin, type Context, type Drawing, type Optics } from "./drawing";

/** More than this cannot be read, and would slow the page. The nearest are shown. */
const MOST_LABELS = 300;
const LONGEST_TEXT = 2000;
/** In CSS pixels. Text far away stays legible, and text close by does not fill the panel. */
const SMALLEST_FONT = 9;
const LARGEST_FONT = 96;

interface Lettering {
  text: string;
  size: number;
  inPixels: boolean;
  /** `plain` is in the page's own colours, and stands beside its place. */
  look: "plain" | "on-dark" | "on-light";
  color: string;
}

/** A place in the scene at which LabelSheet writes. */
export class Label extends Object3D {
  readonly lettering: Lettering;

  constructor(lettering: Lettering) {
    super();
    this.lettering = lettering;
  }
}

export function drawText(shape: TextShape, { style }: Context): Drawing {
  const [red, green, blue, alpha] = shape.color;
  const isBright = 0.3 * red + 0.59 * green + 0.11 * blue > 110;
  return atOrigin(
    new Label({
      text: truncate(shape.text, LONGEST_TEXT),
      size: shape.size,
      inPixels: shape.size_in_pixels,
      look: isBright ? "on-dark" : "on-light",
      color: `rgb(${red} ${green} ${blue} / ${(alpha / 255) * style.opacity})`,
    }),
  );
}

/** Writes labels over the canvas as elements, which are sharp at any size and need no texture. */
export class LabelSheet {
  readonly element = document.createElement("div");

  constructor() {
    this.element.className = "scene-labels";
  }

  /** Call it after a render, which brings the matrices up to date. */
  write(scene: Object3D, camera: Camera, optics: Optics): void {
    const { x: width, y: height } = optics.viewport.value;
    const seen: { lettering: Lettering; x: number; y: number; depth: number }[] = [];
    const point = new Vector3();
    scene.traverseVisible((label) => {
      if (!(label instanceof Label) || label.lettering.text === "") return;
      point.setFromMatrixPosition(label.matrixWorld).applyMatrix4(camera.matrixWorldInverse);
      const depth = -point.z;
      const { x, y } = point.applyMatrix4(camera.projectionMatrix);
      if (depth < optics.near.value || Math.abs(x) > 1.2 || Math.abs(y) > 1.2) return;
      const { lettering } = label;
      seen.push({ lettering, x: ((1 + x) * width) / 2, y: ((1 - y) * height) / 2, depth });
    });
    const shown = seen.sort((a, b) => b.depth - a.depth).slice(-MOST_LABELS);

    const { children } = this.element;
    while (children.length > shown.length) this.element.lastChild?.remove();
    while (children.length < shown.length) this.element.append(document.createElement("span"));
    for (const [at, { lettering, x, y, depth }] of shown.entries()) {
      const span = children[at] as HTMLElement;
      const size = lettering.size * (lettering.inPixels ? 1 : optics.focalLength.value / depth);
      if (span.textContent !== lettering.text) span.textContent = lettering.text;
      span.className = lettering.look;
      span.style.color = lettering.color;
      span.style.fontSize = `${Math.round(clamp(size, SMALLEST_FONT, LARGEST_FONT))}px`;
      span.style.translate = `${Math.round(x)}px ${Math.round(y)}px`;
    }
  }
}
