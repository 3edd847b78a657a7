import type { IDockviewPanelProps } from "dockview-react";
import { useCallback, useEffect, useSyncExternalStore } from "react";
import { offsetOf, shiftChoice, shiftView } from "../state/alignment";
import type { PanelState } from "../state/layout";
import { hasTimeline } from "../state/recordings";
import { FailureBoundary } from "../ui/FailureBoundary";
import { Notice } from "../ui/Notice";
import { type Bench, usePanel } from "./benchContext";
import { titleOf } from "./panelNames";
import { findKind } from "./registry";

function Content({ panel, bench }: { panel: PanelState; bench: Bench }) {
  const kind = findKind(panel.kind);
  const recording = bench.recordingOf(panel);
  const { view, onTime } = bench.shared;
  const timeline = view?.timeline.name;
  if (!kind) {
    return (
      <Notice icon="warning" title={`There is no "${panel.kind}" panel in this release`}>
        The layout keeps it, for a release that has one.
      </Notice>
    );
  }
  if (!recording) {
    return (
      <Notice icon="warning" title="This panel's recording is not open">
        It was set up for {panel.recording}. Choose another beside its tab.
      </Notice>
    );
  }
  if (
    timeline !== undefined &&
    recording.timelines.length > 0 &&
    !hasTimeline(recording, timeline)
  ) {
    return (
      <Notice icon="warning" title={`${recording.name} has no timeline ${timeline}`}>
        Choose another in the time bar.
      </Notice>
    );
  }
  const offset = offsetOf(recording, bench.picked, timeline);
  return (
    <kind.View
      key={recording.id}
      {...bench.shared}
      view={view && shiftView(view, offset)}
      onTime={(time) => onTime(shiftChoice(time, -offset))}
      settings={panel.settings}
      onSettings={(settings) => bench.changePanel(panel.id, { settings })}
      recording={recording}
      selection={bench.selectionIn(recording)}
    />
  );
}

/** Runs one panel in its place in the dock. */
export function PanelHost({ api }: IDockviewPanelProps) {
  const [panel, bench] = usePanel(api.id);
  const subscribe = useCallback(
    (listener: () => void) => {
      const subscription = api.onDidVisibilityChange(listener);
      return () => subscription.dispose();
    },
    [api],
  );
  const visible = useSyncExternalStore(subscribe, () => api.isVisible);

  const title = panel && titleOf(panel);
  useEffect(() => {
    if (title !== undefined) api.setTitle(title);
  }, [api, title]);

  if (!panel || !(visible || findKind(panel.kind)?.staysMounted)) return null;
  return (
    <div className="panel-host">
      <FailureBoundary>
        <Content panel={panel} bench={bench} />
      </FailureBoundary>
    </div>
  );
}
