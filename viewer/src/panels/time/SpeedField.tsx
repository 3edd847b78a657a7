import { useState } from "react";
import type { Timeline } from "../../api/types";
import { SEQUENCE_STEPS_PER_SECOND } from "../../state/useClock";
import { formatReading } from "../../ui/format";

interface Props {
  speed: number;
  timeline: Timeline;
  onSpeed: (speed: number) => void;
}

/** Takes any positive number. What is being typed stays, even while it is not yet one. */
export function SpeedField({ speed, timeline, onSpeed }: Props) {
  const [typed, setTyped] = useState<string>();
  const unit =
    timeline.kind === "sequence" ? `${SEQUENCE_STEPS_PER_SECOND} steps a second` : "real time";
  const read = (text: string) => Number(text.replace(",", "."));
  return (
    <label className="field speed" title={`Speed ([ and ]). 1× is ${unit}.`}>
      <input
        aria-label="Speed"
        aria-invalid={typed !== undefined && !(read(typed) > 0)}
        inputMode="decimal"
        value={typed ?? formatReading(speed)}
        onChange={({ target }) => {
          setTyped(target.value);
          if (read(target.value) > 0) onSpeed(read(target.value));
        }}
        onFocus={({ target }) => target.select()}
        onBlur={() => setTyped(undefined)}
        onKeyDown={({ key, currentTarget }) => key === "Enter" && currentTarget.blur()}
      />
      ×
    </label>
  );
}
