import { type Asker, describeError, GoneError } from "../../api/asker";
import { stringifyExact } from "../../api/json";
import {
  type Found,
  type Frame,
  fetchScene,
  fetchTransforms,
  type Lookup,
  MOST_LOOKUPS,
  type SceneItem,
  type SceneQuery,
  type Shape,
  type TransformsQuery,
} from "../../api/scene";
import type { PlacedItem } from "./Items";

/** Keeps a request small. */
const MOST_KNOWN = 1024;

export interface SceneRequest {
  layers: SceneQuery[];
  transforms: Omit<TransformsQuery, "lookups">;
}

interface FetchedLayer {
  query: SceneQuery;
  /** The shapes that the server was told not to send, by their revision. */
  known: Map<string, Shape[]>;
  items: SceneItem[];
  error?: string;
}

export interface LoadedLayer extends FetchedLayer {
  /** The items that can be drawn. */
  placed: PlacedItem[];
  /** Why others cannot, each reason once. */
  problems: string[];
}

export interface LoadedScene {
  layers: Map<string, LoadedLayer>;
  fixedFrame: string | null;
  frames: Frame[];
}

/** A map or a robot is not sent again for each move of the cursor. */
function knownTo(query: SceneQuery, previous: FetchedLayer | undefined): FetchedLayer["known"] {
  if (!previous) return new Map();
  // The request must stay the same for as long as its answers are pushed.
  if (stringifyExact(query) === stringifyExact(previous.query)) return previous.known;
  // So a live one, which may stand all day, does not hold on to anything.
  if (query.at === undefined) return new Map();
  const drawn = previous.items.filter(({ error }) => error === null).slice(0, MOST_KNOWN);
  return new Map(drawn.map(({ revision, shapes }) => [revision, shapes]));
}

async function fetchLayer(
  query: SceneQuery,
  server: Asker,
  previous: FetchedLayer | undefined,
): Promise<FetchedLayer> {
  const known = knownTo(query, previous);
  try {
    const sent = await fetchScene({ ...query, known: [...known.keys()].join() }, server);
    const items = sent.map((item) => ({
      ...item,
      shapes: item.shapes ?? known.get(item.revision) ?? [],
    }));
    return { query, known, items };
  } catch (cause) {
    const gone = "This data is gone. Only later times are still held.";
    const error = cause instanceof GoneError ? gone : describeError(cause);
    return { query, known, items: [], error };
  }
}

function keyOf({ frame_id, stamp }: SceneItem): string {
  return `${stamp} ${frame_id}`;
}

async function lookUp(items: SceneItem[], query: SceneRequest["transforms"], server: Asker) {
  const wanted = new Map(items.map((item) => [keyOf(item), item]));
  const lookups: Lookup[] = [...wanted.values()].map(({ frame_id, stamp }) => ({
    frame: frame_id,
    stamp,
  }));
  // A new message with no stamp would leave the request as it is, and so get the answer that was
  // pushed before it. Looking up its time makes the request a new one.
  const newest = items.reduce((sum, { stamp, time }) => sum ^ (stamp ? 0n : (time ?? 0n)), 0n);
  if (newest !== 0n) lookups.push({ frame: "", stamp: String(newest) });

  const batches = Array.from({ length: Math.ceil(lookups.length / MOST_LOOKUPS) || 1 }, (_, at) =>
    lookups.slice(at * MOST_LOOKUPS, (at + 1) * MOST_LOOKUPS),
  );
  const answers = await Promise.all(
    batches.map((batch) => fetchTransforms({ ...query, lookups: batch }, server)),
  );
  const results = answers.flatMap((answer) => answer.lookups);
  const found = new Map([...wanted.keys()].map((key, at) => [key, results[at]]));
  return { found, fixedFrame: answers[0]?.fixed_frame ?? null, frames: answers[0]?.frames ?? [] };
}

function place(layer: FetchedLayer, found: Map<string, Found | undefined>): LoadedLayer {
  const placed: PlacedItem[] = [];
  const problems = new Set(layer.error === undefined ? [] : [layer.error]);
  for (const item of layer.items) {
    const { matrix, error } = found.get(keyOf(item)) ?? {};
    if (item.error !== null) problems.add(item.id ? `${item.id}: ${item.error}` : item.error);
    else if (matrix) placed.push({ item, matrix });
    else if (error) problems.add(error);
  }
  return { ...layer, placed, problems: [...problems] };
}

/** Loads every layer, and then where its items are, so that none is ever shown in an old place. */
export async function loadScene(
  request: SceneRequest,
  server: Asker,
  previous: LoadedScene | undefined,
): Promise<LoadedScene> {
  const layers = await Promise.all(
    request.layers.map((query) => fetchLayer(query, server, previous?.layers.get(query.topic))),
  );
  const items = layers.flatMap((layer) => layer.items.filter(({ shapes }) => shapes.length > 0));
  const { found, ...tree } = await lookUp(items, request.transforms, server);
  return { ...tree, layers: new Map(layers.map((one) => [one.query.topic, place(one, found)])) };
}
