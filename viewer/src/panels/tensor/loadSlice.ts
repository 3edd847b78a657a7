import type { Asker } from "../../api/asker";
import { fetchTensor, fetchTensorRange, type SliceChoice, type Tensor } from "../../api/media";
import type { MessageQuery } from "../../api/types";
import type { Raster, ValueRange } from "../../ui/raster";
import { fitChoice } from "./slicing";

export interface Slice {
  tensor: Tensor;
  raster: Raster;
  /** Where it was cut, in every dimension. Those that it spans do not count. */
  indices: number[];
  /** Of the whole tensor, so that a colour means the same in every slice. */
  range: ValueRange;
}

/** Only an answer tells the shape that a choice must suit, so the last one serves as a guess. */
async function fetchFitted(
  query: MessageQuery,
  choice: SliceChoice,
  guess: number[] | undefined,
  server: Asker,
): Promise<Tensor | null> {
  const fetchFor = (shape: number[]) =>
    fetchTensor({ ...query, ...fitChoice(choice, shape) }, server);

  // A failure that is not the guess's fault comes again without it.
  const guessed = guess && (await fetchFor(guess).catch(() => undefined));
  if (guessed && String(guessed.shape) === String(guess)) return guessed;
  const probe = guessed === undefined ? await fetchTensor(query, server) : guessed;
  return probe && fetchFor(probe.shape);
}

export async function loadSlice(
  { query, choice }: { query: MessageQuery; choice: SliceChoice },
  server: Asker,
  previous: Slice | null | undefined,
): Promise<Slice | null> {
  const tensor = await fetchFitted(query, choice, previous?.tensor.shape, server);
  if (!tensor) return null;
  const [height = 0, width = 0] = tensor.slice.shape;
  return {
    tensor,
    raster: { width, height, channels: 1, values: tensor.slice.values },
    indices: fitChoice(choice, tensor.shape).indices ?? [],
    range: (await fetchTensorRange(query, server)) ?? { min: 0, max: 1 },
  };
}
