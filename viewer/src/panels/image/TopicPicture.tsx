import { useState } from "react";
import type { Recording, Topic } from "../../api/types";
import { describeAge, explainNoMessage, queryAtCursor } from "../../state/atCursor";
import type { TimeView } from "../../state/timeView";
import { FailureNotice } from "../../ui/FailureNotice";
import { IndexSlider } from "../../ui/IndexSlider";
import { WHOLE } from "../../ui/lens";
import { Notice } from "../../ui/Notice";
import { type Look, PictureView } from "./PictureView";
import { isPicture } from "./picture";
import { usePicture } from "./usePicture";

interface Props {
  recording: Recording;
  /** It must not change: key this by it. */
  topic: Topic;
  view: TimeView | undefined;
  look: Look;
  onLook: (look: Look) => void;
}

/** What one topic of images or video shows at the cursor, or why it shows nothing. */
export function TopicPicture({ recording, topic, view, look, onLook }: Props) {
  const [lens, setLens] = useState(WHOLE);
  const [frame, setFrame] = useState(0);
  const outcome = usePicture(recording, topic, queryAtCursor(recording.id, topic, view), frame);
  // It is kept through a frame that fails, so that the slider can leave that frame.
  const [frameCount, setFrameCount] = useState<number>();
  if (!outcome) return null;

  const { answer: showing, error, request } = outcome;
  if (isPicture(showing) && showing.frameCount !== frameCount) setFrameCount(showing.frameCount);
  const slider = frameCount !== undefined && (
    <IndexSlider
      name="Frame"
      index={Math.min(frame, frameCount - 1)}
      count={frameCount}
      onChange={setFrame}
    />
  );

  if (error !== undefined) {
    return (
      <>
        <FailureNotice error={error} gone={outcome.gone} />
        {slider && <div className="raster-controls">{slider}</div>}
      </>
    );
  }
  if (!isPicture(showing)) {
    return (
      <Notice icon="image" title={showing?.title ?? "No image"}>
        {showing?.advice ?? explainNoMessage(topic, request.query)}
      </Notice>
    );
  }
  return (
    <PictureView
      picture={showing}
      age={describeAge(showing.time, request.query, view)}
      onLens={setLens}
      {...{ topic, look, onLook, lens }}
    >
      {slider}
    </PictureView>
  );
}
