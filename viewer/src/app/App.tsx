import "./layout.css";
import { useEffect, useState } from "react";
import { Gaps } from "../panels/header/Gaps";
import { Header } from "../panels/header/Header";
import { useServer } from "../state/useServer";
import { useWorkspace } from "../state/useWorkspace";
import { NothingToShow } from "./NothingToShow";
import { Workbench } from "./Workbench";

export function App() {
  const server = useServer();
  const [pickedId, setPickedId] = useState<string>();
  const recordings = server.state?.recordings ?? [];
  const recording = recordings.find(({ id }) => id === pickedId) ?? recordings[0];
  const [workspace, dispatch] = useWorkspace(recording?.id ?? "");

  const title = recording ? `${recording.name} · Tailrace` : "Tailrace";
  useEffect(() => {
    document.title = title;
  }, [title]);

  return (
    <>
      <Header server={server} recording={recording} onPickRecording={setPickedId} />
      {server.state && <Gaps state={server.state} recording={recording} />}
      {server.state && recording && recording.topics.length > 0 ? (
        <Workbench
          key={recording.id}
          state={server.state}
          recording={recording}
          workspace={workspace}
          dispatch={dispatch}
        />
      ) : (
        <main className="panel vacant">
          <NothingToShow server={server} />
        </main>
      )}
    </>
  );
}
