import "./layout.css";
import { useEffect, useState } from "react";
import { Gaps } from "../panels/header/Gaps";
import { Header } from "../panels/header/Header";
import { findRecording } from "../state/recordings";
import { useServer } from "../state/useServer";
import { NothingToShow } from "./NothingToShow";
import { NO_RECORDING, useProject } from "./useProject";
import { Workbench } from "./Workbench";

export function App() {
  const server = useServer();
  const { hasViews, standsAlone } = useProject(server);
  const [picked, setPicked] = useState<string>();
  const recordings = server.state?.recordings ?? [];
  const recording =
    findRecording(picked, recordings) ??
    recordings.find(({ topics }) => topics.length > 0) ??
    recordings[0];

  const title = recording ? `${recording.name} · Tailrace` : "Tailrace";
  useEffect(() => {
    document.title = title;
  }, [title]);

  if (server.state && (standsAlone || recordings.some(({ topics }) => topics.length > 0))) {
    return (
      <Workbench
        server={server}
        state={server.state}
        picked={recording ?? NO_RECORDING}
        hasViews={hasViews}
        onPick={setPicked}
      />
    );
  }
  return (
    <>
      <Header server={server} recording={recording} onPickRecording={setPicked} />
      {server.state && <Gaps state={server.state} recording={recording} />}
      <main className="panel vacant">
        <NothingToShow server={server} />
      </main>
    </>
  );
}
