import type { Mesh } from "three";
import { Group, Sphere, Vector3 } from "three";
import type { Shape } from "../../api/scene";
import { cornersOf } from "./arrays";
import type { Context, Drawing } from "./drawing";
import { countCells, drawGrid } from "./grid";
import { drawText } from "./labels";
import { drawFrustum, drawLines } from "./lines";
import { drawMesh } from "./mesh";
import { drawPoints } from "./points";
import { drawPoses, drawSolids } from "./solids";

function drawShape(shape: Shape, context: Context): Drawing | undefined {
  if ("positions" in shape && shape.positions.values.length === 0) return undefined;
  switch (shape.kind) {
    case "points":
      return drawPoints(shape, context);
    case "lines":
      return drawLines(shape, context);
    case "solids":
      return drawSolids(shape, context);
    case "poses":
      return drawPoses(shape, context);
    case "mesh":
      return drawMesh(shape, context);
    case "text":
      return drawText(shape, context);
    case "grid":
      return countCells(shape) > 0 ? drawGrid(shape, context) : undefined;
    case "frustum":
      return drawFrustum(shape, context);
  }
}

/**
 * Shaders place most vertices, so three cannot tell from a geometry where it is. It is told the
 * middle, by which it sorts what is translucent, and culls nothing.
 */
export function locate({ object, bounds }: Drawing): void {
  const middle = bounds.getCenter(new Vector3());
  object.traverse((part) => {
    const { geometry } = part as Partial<Mesh>;
    if (geometry) geometry.boundingSphere = new Sphere(middle.clone().sub(part.position));
    part.frustumCulled = false;
  });
}

/** An item's shapes in its own frame. */
export interface DrawnItem {
  /** The caller sets its `matrix`. */
  object: Group;
  /** What a camera should frame. */
  edges: Vector3[];
}

export function drawItem(shapes: Shape[], context: Context): DrawnItem {
  const item: DrawnItem = { object: new Group(), edges: [] };
  item.object.matrixAutoUpdate = false;
  for (const shape of shapes) {
    const drawing = drawShape(shape, context);
    if (!drawing) continue;
    locate(drawing);
    const placed = new Group().add(drawing.object);
    placed.scale.fromArray(shape.scale);
    placed.quaternion.fromArray(shape.orientation);
    placed.position.fromArray(shape.position);
    placed.updateMatrix();
    item.object.add(placed);
    const edges = drawing.edges ?? cornersOf(drawing.bounds);
    item.edges.push(...edges.map((edge) => edge.applyMatrix4(placed.matrix)));
  }
  return item;
}
