import "./header.css";
import type { ReactNode } from "react";
import type { Recording } from "../../api/types";
import { recordingOptions, referenceTo } from "../../state/recordings";
import type { Server } from "../../state/useServer";
import { Picker } from "../../ui/Picker";
import { Problems } from "./Problems";
import { SchemeSwitch } from "./SchemeSwitch";
import { SourceStatus } from "./SourceStatus";

interface Props {
  server: Server;
  recording: Recording | undefined;
  onPickRecording: (reference: string | undefined) => void;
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
        <Picker
          label="Recording"
          value={recording && referenceTo(recording, recordings)}
          options={recordingOptions(recordings)}
          onChange={onPickRecording}
        />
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
      <SchemeSwitch />
    </header>
  );
}
