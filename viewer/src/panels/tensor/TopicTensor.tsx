import { useMemo, useState } from "react";
import type { SliceChoice } from "../../api/media";
import type { Topic } from "../../api/types";
import { describeAge, explainNoMessage, queryAtCursor } from "../../state/atCursor";
import type { TimeView } from "../../state/timeView";
import { useBulkQuery } from "../../state/useBulkQuery";
import { ColorScale, chosenRange, type ScaleChoice } from "../../ui/ColorScale";
import { FailureNotice } from "../../ui/FailureNotice";
import { formatElement } from "../../ui/formatElement";
import { type Point, WHOLE } from "../../ui/lens";
import { Notice } from "../../ui/Notice";
import { RasterCaption } from "../../ui/RasterCaption";
import { RasterView, Reading } from "../../ui/RasterView";
import { valuesAt } from "../../ui/raster";
import { loadSlice, type Slice } from "./loadSlice";
import { SliceControls } from "./SliceControls";
import { dimensionName } from "./slicing";

/** A long vector would otherwise be a hairline. */
const THINNEST_PIXELS = 64;

export interface TensorLook extends ScaleChoice, SliceChoice {}

interface Props {
  recording: string;
  /** It must not change: key this by it. */
  topic: Topic;
  view: TimeView | undefined;
  look: TensorLook;
  onLook: (look: TensorLook) => void;
}

/** A cell's index in every dimension, and its value. */
function CellReadout({ slice, cell }: { slice: Slice; cell: Point }) {
  const { tensor, raster, indices } = slice;
  const [columns, rows] = tensor.dimensions.toReversed();
  const [value = 0] = valuesAt(raster, cell.x, cell.y);
  return (
    <>
      {[...tensor.shape.keys()].map((dimension) => (
        <Reading key={dimension} name={dimensionName(tensor, dimension)}>
          {dimension === columns ? cell.x : dimension === rows ? cell.y : indices[dimension]}
        </Reading>
      ))}
      <Reading name="value">
        <strong>{formatElement(value, tensor.slice.type)}</strong>
      </Reading>
    </>
  );
}

/** A slice of the tensor that one topic shows at the cursor, or why there is none. */
export function TopicTensor({ recording, topic, view, look, onLook }: Props) {
  const { dimensions, indices, min, max, map = "viridis" } = look;
  const [lens, setLens] = useState(WHOLE);
  const query = queryAtCursor(recording, topic, view);
  const outcome = useBulkQuery({ query, choice: { dimensions, indices } }, loadSlice);
  const slice = outcome?.answer;
  const shading = useMemo(
    () => slice && { range: chosenRange({ min, max }, slice.range), mapped: { channel: 0, map } },
    [slice, min, max, map],
  );

  if (!outcome) return null;
  if (outcome.error !== undefined) {
    return <FailureNotice error={outcome.error} gone={outcome.gone} />;
  }
  if (!slice || !shading) {
    return (
      <Notice icon="tensor" title="No tensor">
        {explainNoMessage(topic, outcome.request.query)}
      </Notice>
    );
  }
  const { tensor, raster } = slice;
  const shape = tensor.shape.join(" × ") || "scalar";
  if (raster.values.length === 0) {
    return (
      <Notice icon="tensor" title="The tensor is empty">
        Its shape is {shape}.
      </Notice>
    );
  }
  return (
    <>
      <RasterView
        description={`Slice of ${topic.name}`}
        thinnest={THINNEST_PIXELS}
        readout={(cell) => <CellReadout slice={slice} cell={cell} />}
        onLens={setLens}
        {...{ raster, shading, lens }}
      />
      <div className="raster-controls">
        <SliceControls
          tensor={tensor}
          choice={look}
          onChange={(choice) => onLook({ ...look, ...choice })}
        />
        <ColorScale
          choice={look}
          range={shading.range}
          map={map}
          onChange={(scale) => onLook({ ...look, ...scale })}
        />
        <RasterCaption
          facts={[shape, tensor.slice.type]}
          age={describeAge(tensor.time, outcome.request.query, view)}
        />
      </div>
    </>
  );
}
