import { useMemo, useRef, useState } from "react";
import type { Recording, ServerState } from "../api/types";
import { Gaps } from "../panels/header/Gaps";
import { Header } from "../panels/header/Header";
import { plotPanel } from "../panels/plot/kind";
import type { PlotSettings } from "../panels/plot/PlotPanel";
import { TimeBar } from "../panels/time/TimeBar";
import { OpenIn } from "../panels/topics/OpenIn";
import { TopicsPanel } from "../panels/topics/TopicsPanel";
import { addPanel, mapPanels, newPanelId, type PanelState, panelsOf } from "../state/layout";
import type { PanelKind, Selection } from "../state/panelKind";
import { type SeriesSource, toggleSeries } from "../state/series";
import { joinTimelines, resolveTime, type TimeChoice } from "../state/timeView";
import type { Server } from "../state/useServer";
import { useStable } from "../state/useStable";
import { useSuggestedSeries } from "../state/useSuggestedSeries";
import { useWorkspaces } from "../state/useWorkspaces";
import { FailureBoundary } from "../ui/FailureBoundary";
import { AddPanelMenu } from "./AddPanelMenu";
import { type Bench, BenchContext } from "./benchContext";
import { Dock } from "./Dock";
import { PANEL_KINDS } from "./registry";
import { useLayout } from "./useLayout";

interface Props {
  server: Server;
  state: ServerState;
  /** The recording whose topics are listed. */
  picked: Recording;
  onPick: (id: string) => void;
}

/** The page once there is something to look at: the panels, and what they share. */
export function Workbench({ server, state, picked, onPick }: Props) {
  const { workspaceOf, dispatchTo } = useWorkspaces();
  const workspace = workspaceOf(picked.id);
  const { layout, isAutomatic, edit } = useLayout(state.recordings, picked, workspace.suggestion);
  useSuggestedSeries(picked, workspace.suggestion, isAutomatic, dispatchTo);
  const panels = panelsOf(layout);
  const recordingOf = (panel: PanelState) =>
    panel.recording ? state.recordings.find(({ id }) => id === panel.recording) : picked;

  const [time, setTime] = useState<TimeChoice>({});
  const timelines = useStable(
    joinTimelines([picked, ...panels.flatMap((one) => recordingOf(one) ?? [])]),
  );
  const view = useMemo(() => resolveTime(time, timelines), [time, timelines]);
  const following = state.sources.some((source) => source.state === "following");

  const dock = useRef<HTMLDivElement>(null);
  const [focusedPlot, setFocusedPlot] = useState<string>();

  function add(kind: PanelKind, settings: unknown) {
    const panel = { id: newPanelId(), kind: kind.id, settings };
    const { clientWidth = 0, clientHeight = 0 } = dock.current ?? {};
    edit((now) => addPanel(now, panel, clientWidth, clientHeight));
    if (kind === plotPanel) setFocusedPlot(panel.id);
  }

  const changePanel: Bench["changePanel"] = (id, change) =>
    edit((now) => mapPanels(now, (panel) => (panel.id === id ? { ...panel, ...change } : panel)));

  /** The plot that the tree ticks fields for: the last one used of those that show `recording`. */
  function plotFor(recording: Recording) {
    const plots = panels.filter(
      (one) => one.kind === plotPanel.id && recordingOf(one) === recording,
    );
    const plot = plots.find(({ id }) => id === focusedPlot) ?? plots[0];
    return { id: plot?.id, series: (plot?.settings as PlotSettings | undefined)?.series ?? [] };
  }

  function togglePlotted(source: SeriesSource) {
    const { id, series } = plotFor(picked);
    const settings: PlotSettings = { series: toggleSeries(series, source) };
    if (id === undefined) add(plotPanel, settings);
    else changePanel(id, { settings });
  }

  function selectionIn(recording: Recording): Selection {
    const { selectedTopic } = workspaceOf(recording.id);
    const plotted = plotFor(recording).series.filter(({ topic }) => topic === selectedTopic);
    const topic = recording.topics.find(({ name }) => name === selectedTopic);
    return { topic, plotted: plotted.map(({ path }) => path) };
  }

  const selected = selectionIn(picked).topic;
  const shared = { view, onTime: setTime, server: state, following };
  return (
    <BenchContext value={{ layout, shared, recordingOf, selectionIn, changePanel }}>
      <Header server={server} recording={picked} onPickRecording={onPick}>
        <AddPanelMenu recording={picked} selected={selected} onAdd={add} />
      </Header>
      <Gaps state={state} recording={picked} />
      <main className="workbench">
        <section className="panel topics" aria-label="Topics">
          <FailureBoundary key={picked.id}>
            <TopicsPanel
              recording={picked}
              problems={state.problems}
              workspace={workspace}
              dispatch={(action) => dispatchTo(picked.id, action)}
              plotted={plotFor(picked).series}
              onTogglePlotted={togglePlotted}
            />
            {selected && (
              <OpenIn recording={picked.id} topic={selected} kinds={PANEL_KINDS} onOpen={add} />
            )}
          </FailureBoundary>
        </section>
        <Dock
          ref={dock}
          layout={layout}
          onArrange={(arranged) => edit(() => arranged)}
          onFocus={(id) => {
            if (panels.some((one) => one.id === id && one.kind === plotPanel.id))
              setFocusedPlot(id);
          }}
        />
        {view && <TimeBar timelines={timelines} view={view} onTime={setTime} />}
      </main>
    </BenchContext>
  );
}
