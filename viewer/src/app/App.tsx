import "./layout.css";
import { useEffect, useState } from "react";
import { Gaps } from "../panels/header/Gaps";
import { Header } from "../panels/header/Header";
import { useServer } from "../state/useServer";
import { NothingToShow } from "./NothingToShow";
import { Workbench } from "./Workbench";

export function App() {
  const server = useServer();
  const [pickedId, setPickedId] = useState<string>();
  const recordings = server.state?.recordings ?? [];
  const recording =
    recordings.find(({ id }) => id === pickedId) ??
    recordings.find(({ topics }) => topics.length > 0) ??
    recordings[0];

  const title = recording ? `${recording.name} · Tailrace` : "Tailrace";
  useEffect(() => {
    document.title = title;
  }, [title]);

  if (server.state && recording && recordings.some(({ topics }) => topics.length > 0)) {
    return (
      <Workbench server={server} state={server.state} picked={recording} onPick={setPickedId} />
    );
  }
  return (
    <>
      <Header server={server} recording={recording} onPickRecording={setPickedId} />
      {server.state && <Gaps state={server.state} recording={recording} />}
      <main className="panel vacant">
        <NothingToShow server={server} />
      </main>
    </>
  );
}
