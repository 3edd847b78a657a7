import type { SourceState } from "../../api/types";
import type { Server } from "../../state/useServer";

const STATUSES = {
  connecting: { label: "Connecting", meaning: "Waiting for a server's first answer." },
  reconnecting: { label: "Reconnecting", meaning: "A source is away, and is being tried again." },
  dropping: { label: "Dropping", meaning: "A connection is too slow for all its messages." },
  unreachable: { label: "Server unreachable", meaning: "The page keeps trying to reconnect." },
  failed: { label: "Failed", meaning: "A source could not be read." },
  following: { label: "Following", meaning: "New data appears as it is written." },
  unfinished: { label: "Unfinished", meaning: "A source lacks its end, and nothing writes to it." },
  none: { label: "No recording", meaning: "No source is open." },
  finished: { label: "Finished", meaning: "The recording is complete." },
};

/** Of several sources, the one that most needs attention speaks for all. */
const BY_URGENCY: SourceState[] = [
  "failed",
  "reconnecting",
  "dropping",
  "connecting",
  "following",
  "unfinished",
  "finished",
];

const SOURCES_LISTED = 20;

export function SourceStatus({ server }: { server: Server }) {
  const sources = server.state?.sources ?? [];
  const urgent = BY_URGENCY.find((state) => sources.some((source) => source.state === state));
  const status = server.unreachable
    ? "unreachable"
    : (urgent ?? (server.state ? "none" : "connecting"));
  const { label, meaning } = STATUSES[status];
  const details = sources.slice(0, SOURCES_LISTED).map(({ path, state }) => `${path}: ${state}`);
  return (
    <span className={`status ${status}`} role="status" title={[meaning, ...details].join("\n")}>
      <span className="dot" />
      {label}
    </span>
  );
}
