import { Box3, Group, type Object3D, Vector3 } from "three";
import type { Matrix, SceneItem } from "../../api/scene";
import type { Context, Style } from "./drawing";
import { type DrawnItem, drawItem } from "./shapes";

export interface PlacedItem {
  item: SceneItem;
  matrix: Matrix;
}

export interface LayerContent {
  topic: string;
  style: Style;
  items: PlacedItem[];
}

/** The items of all layers. One that has not changed stays on the GPU, and is only moved. */
export class Items extends Group {
  /** In the fixed frame. */
  readonly bounds = new Box3();
  #drawn = new Map<string, DrawnItem>();

  /** Gives the objects that it no longer needs. */
  show(layers: LayerContent[], shared: Omit<Context, "style">): Object3D[] {
    const before = this.#drawn;
    this.#drawn = new Map();
    this.bounds.makeEmpty();
    this.clear();
    const point = new Vector3();
    for (const { topic, style, items } of layers) {
      const layer = JSON.stringify([topic, style]);
      for (const { item, matrix } of items) {
        const key = layer + JSON.stringify([item.id, item.revision]);
        if (this.#drawn.has(key)) continue;
        const drawing = before.get(key) ?? drawItem(item.shapes, { ...shared, style });
        before.delete(key);
        this.#drawn.set(key, drawing);
        this.add(drawing.object);
        drawing.object.matrix.fromArray(matrix);
        for (const edge of drawing.edges) {
          point.copy(edge).applyMatrix4(drawing.object.matrix);
          if (Number.isFinite(point.length())) this.bounds.expandByPoint(point);
        }
      }
    }
    return [...before.values()].map(({ object }) => object);
  }
}
