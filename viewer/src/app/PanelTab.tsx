import type { IDockviewHeaderActionsProps, IDockviewPanelHeaderProps } from "dockview-react";
import { useEffect, useState } from "react";
import { offsetOf } from "../state/alignment";
import { recordingOptions, referenceTo } from "../state/recordings";
import { Icon } from "../ui/Icon";
import { IconButton } from "../ui/IconButton";
import { Picker } from "../ui/Picker";
import { usePanel } from "./benchContext";
import { namesOf, titleOf } from "./panelNames";
import { findKind } from "./registry";

export function PanelTab({ api }: IDockviewPanelHeaderProps) {
  const [panel] = usePanel(api.id);
  if (!panel) return null;
  const { title, subject } = namesOf(panel);
  return (
    <div className="panel-tab" title={titleOf(panel)}>
      {findKind(panel.kind)?.icon}
      <strong className="clipped">{title}</strong>
      {subject && <span className="panel-subject soft clipped">{subject}</span>}
      <button
        type="button"
        className="panel-close"
        aria-label={`Close ${titleOf(panel)}`}
        // Otherwise the dock would bring the tab to the front first.
        onPointerDown={(event) => event.preventDefault()}
        onClick={() => api.close()}
      >
        <Icon name="close" />
      </button>
    </div>
  );
}

/** What stands at the right of a row of tabs, for the panel in front. */
export function TabActions({ api, containerApi, activePanel }: IDockviewHeaderActionsProps) {
  const [panel, bench] = usePanel(activePanel?.id);
  const [maximized, setMaximized] = useState(false);
  useEffect(() => {
    const watch = containerApi.onDidMaximizedGroupChange(() => setMaximized(api.isMaximized()));
    return () => watch.dispose();
  }, [api, containerApi]);

  if (!panel) return null;
  const { recordings } = bench.shared.server;
  const recording = bench.recordingOf(panel);
  return (
    <div className="tab-actions">
      {recording && offsetOf(recording, bench.picked, bench.shared.view?.timeline.name) !== 0n && (
        <span
          className="tab-aligned"
          role="img"
          aria-label="Aligned"
          title={`From another time than ${bench.picked.name}, so their starts are lined up.`}
        >
          <Icon name="fit" />
        </span>
      )}
      {(recordings.length > 1 || !recording) && (
        <Picker
          label="This panel's recording"
          value={recording ? referenceTo(recording, recordings) : panel.recording}
          options={recordingOptions(recordings)}
          onChange={(chosen) => bench.changePanel(panel.id, { recording: chosen })}
        />
      )}
      <IconButton
        icon={maximized ? "shrink" : "expand"}
        label={maximized ? "Restore" : "Maximise"}
        onClick={() => (maximized ? api.exitMaximized() : api.maximize())}
      />
    </div>
  );
}
