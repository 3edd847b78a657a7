import { type Ref, useEffect, useEffectEvent, useImperativeHandle, useRef, useState } from "react";
import { describeError } from "../../api/asker";
import { useStable } from "../../state/useStable";
import { Notice } from "../../ui/Notice";
import { type Content, Stage } from "./Stage";
import type { CameraPose } from "./settings";

type Trouble = { kind: "unsupported" | "lost" } | { kind: "failed"; reason: string };

function TroubleNotice({ trouble, onRetry }: { trouble: Trouble; onRetry: () => void }) {
  if (trouble.kind === "unsupported") {
    return (
      <Notice icon="warning" title="This browser cannot draw in 3D">
        It offers no WebGL 2. Switch on its hardware acceleration, or use another browser.
      </Notice>
    );
  }
  const isFailure = trouble.kind === "failed";
  return (
    <Notice icon="warning" title={isFailure ? "This cannot be drawn" : "The GPU dropped this view"}>
      {isFailure ? trouble.reason : "It was reset, or too many 3D views are open."}{" "}
      <button type="button" className="link" onClick={onRetry}>
        Draw it again
      </button>
    </Notice>
  );
}

function formatLength(metres: number): string {
  if (metres >= 1000) return `${metres / 1000} km`;
  return metres >= 1 ? `${metres} m` : `${Number((metres * 1000).toPrecision(1))} mm`;
}

interface Props {
  ref: Ref<Stage | undefined>;
  content: Content;
  camera: CameraPose | undefined;
  onCamera: (camera: CameraPose) => void;
}

/** Keeps a stage for as long as it is mounted, and makes a new one when the GPU comes back. */
export function Viewport({ ref, content, camera, onCamera }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const [stage, setStage] = useState<Stage>();
  const [attempt, setAttempt] = useState(0);
  const [trouble, setTrouble] = useState<Trouble>();
  const [cellSize, setCellSize] = useState<number>();
  const retry = () => setAttempt((count) => count + 1);
  const saveCamera = useEffectEvent(onCamera);
  useImperativeHandle(ref, () => stage, [stage]);

  // biome-ignore lint/correctness/useExhaustiveDependencies: each attempt gets a new stage.
  useEffect(() => {
    if (!host.current) return undefined;
    const opened = Stage.open(host.current, {
      onCamera: (pose) => saveCamera(pose),
      onCellSize: setCellSize,
      onLost: () => setTrouble({ kind: "lost" }),
      onRestored: retry,
      onFailure: (error) => setTrouble({ kind: "failed", reason: describeError(error) }),
    });
    setStage(opened);
    setTrouble(opened ? undefined : { kind: "unsupported" });
    return () => opened?.dispose();
  }, [attempt]);

  const pose = useStable({ camera });
  useEffect(() => stage?.look(pose.camera), [stage, pose]);
  useEffect(() => stage?.show(content), [stage, content]);

  return (
    <>
      <div ref={host} className="scene-stage" />
      {content.grid && cellSize !== undefined && (
        <p className="scene-scale soft">Grid {formatLength(cellSize)}</p>
      )}
      {trouble && (
        <div className="scene-trouble" role="alert">
          <TroubleNotice trouble={trouble} onRetry={retry} />
        </div>
      )}
    </>
  );
}
