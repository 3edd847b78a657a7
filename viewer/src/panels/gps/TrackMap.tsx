import { useMemo, useRef } from "react";
import { type Fix, fetchFixes, fetchTracks, type LostFix } from "../../api/gps";
import { describeAge, timeToAsk } from "../../state/atCursor";
import { seek, type TimeChoice, type TimeView } from "../../state/timeView";
import { useQuery } from "../../state/useQuery";
import { FailureNotice } from "../../ui/FailureNotice";
import { formatCount } from "../../ui/format";
import { Notice } from "../../ui/Notice";
import { useSize } from "../../ui/useSize";
import { type Camera, fitted, focusOf, formatDistance, Sight } from "./camera";
import { FixReadout } from "./FixReadout";
import { MapSurface } from "./MapSurface";
import { legsOf } from "./trail";

/** A line that may be off by more pixels than this says so. */
const NOTICEABLE_PIXELS = 3;

function found(fix: Fix | LostFix | null | undefined): Fix | undefined {
  return fix && !("error" in fix) ? fix : undefined;
}

interface Props {
  recording: string;
  /** It starts afresh with other topics, and so a track's index is its topic's. */
  topics: string[];
  view: TimeView | undefined;
  onTime: (time: TimeChoice) => void;
  camera: Camera | undefined;
  onCamera: (camera: Camera | undefined) => void;
}

export function TrackMap({ recording, topics, view, onTime, camera, onCamera }: Props) {
  const area = useRef<HTMLDivElement>(null);
  const size = useSize(area);
  const source = { recording, topics, timeline: view?.timeline.name ?? "log_time" };
  const at = timeToAsk(view);
  const lines = useQuery({ ...source, focus: camera && focusOf(camera, size) }, fetchTracks);
  const atCursor = useQuery({ ...source, at }, fetchFixes);
  const [tracks, fixes] = [lines?.answer, atCursor?.answer];

  const sight = useMemo(() => {
    const chosen = camera ?? fitted(tracks ?? [], size);
    return chosen && new Sight(chosen, size);
  }, [camera, tracks, size]);
  const legs = useMemo(
    () => (sight && tracks ? tracks.map((track) => legsOf(track, sight)) : []),
    [sight, tracks],
  );
  const timed = useMemo(
    () => legs.filter((_, index) => !tracks?.[index]?.static).flat(),
    [legs, tracks],
  );
  // The past ends at the marker, which stands on the last fix and not between two.
  const shownAt = atCursor ? atCursor.request.at : at;
  const layers = useMemo(
    () =>
      legs.map((each, index) => {
        const fix = found(fixes?.[index]);
        const isAllPast = shownAt === undefined || tracks?.[index]?.static;
        return { legs: each, fix, until: isAllPast ? undefined : (fix?.time ?? shownAt) };
      }),
    [legs, fixes, shownAt, tracks],
  );

  const count = tracks?.reduce((sum, track) => sum + track.fixes, 0);
  const error = Math.max(0, ...(tracks ?? []).map((track) => track.error));
  // The line for the zoom before is coarser, but only for a moment.
  const asked = lines?.request.focus?.tolerance ?? (camera ? error : 0);
  const failure = lines?.error ?? atCursor?.error;
  return (
    <>
      <div ref={area} className="gps-area">
        {failure !== undefined ? (
          <FailureNotice error={failure} gone={false} />
        ) : count === 0 ? (
          <Notice icon="track" title="No fix on this timeline">
            Messages without one, or without a latitude and a longitude, are left out.
          </Notice>
        ) : (
          sight &&
          count && (
            <>
              <MapSurface
                description={`Track of ${formatCount(count)} ${count === 1 ? "fix" : "fixes"}`}
                isFitted={!camera}
                onPick={(time) => view && onTime(seek(view, time))}
                {...{ sight, layers, timed, onCamera }}
              />
              <p className="gps-remarks">
                {error > NOTICEABLE_PIXELS * Math.max(asked, sight.camera.metresPerPixel) && (
                  <span className="tag">simplified by up to {formatDistance(error)}</span>
                )}
                {tracks?.some((track) => track.gone) && (
                  <span className="tag gps-lost">some fixes are gone</span>
                )}
              </p>
            </>
          )
        )}
      </div>
      <ul className="gps-fixes" aria-label="Fixes at the cursor">
        {topics.map((topic, index) => {
          const fix = fixes?.[index];
          const query = { ...source, topic, at: shownAt };
          const time = found(fix)?.time;
          const age = time === undefined ? undefined : describeAge(time, query, view);
          return <FixReadout key={topic} {...{ topic, index, fix, age }} />;
        })}
      </ul>
    </>
  );
}
