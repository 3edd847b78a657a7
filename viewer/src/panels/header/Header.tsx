import "./header.css";
import type { ReactNode } from "react";
import type { Recording } from "../../api/types";
import type { Server } from "../../state/useServer";
import { Problems } from "./Problems";
import { SourceStatus } from "./SourceStatus";

interface Props {
  server: Server;
  recording: Recording | undefined;
  onPickRecording: (id: string) => void;
  /** The controls at the right. */
  children?: ReactNode;
}

export function Header({ server, recording, onPickRecording, children }: Props) {
  const recordings = server.state?.recordings ?? [];
  const problems = server.state?.problems ?? [];
  return (
    <header className="header">
      <img src="/favicon.svg" alt="" width={22} height={22} />
      <h1>Tailrace</h1>
      {recordings.length > 1 ? (
        <select
          aria-label="Recording"
          className="clipped"
          value={recording?.id}
          onChange={(event) => onPickRecording(event.target.value)}
        >
          {recordings.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </select>
      ) : (
        recording && <span className="recording-name clipped">{recording.name}</span>
      )}
      <span className="recording-labels">
        {Object.entries(recording?.labels ?? {}).map(([key, value]) => (
          <span key={key} className="tag">
            {key}: {value}
          </span>
        ))}
      </span>
      {problems.length > 0 && <Problems problems={problems} />}
      <SourceStatus server={server} />
      {children}
    </header>
  );
}
