import { useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { Recording, ServerState } from "../api/types";
import { Gaps } from "../panels/header/Gaps";
import { Header } from "../panels/header/Header";
import { plotPanel } from "../panels/plot/kind";
import { TimeBar } from "../panels/time/TimeBar";
import { OpenIn } from "../panels/topics/OpenIn";
import { TopicsPanel } from "../panels/topics/TopicsPanel";
import { joinTimelines } from "../state/alignment";
import { addPanel, mapPanels, newPanelId, type PanelState, panelsOf } from "../state/layout";
import { MOST_PANELS, type Setup } from "../state/layoutFile";
import type { PanelKind, Selection } from "../state/panelKind";
import { findRecording, isFollowing, referenceTo } from "../state/recordings";
import { type SeriesSource, toggleSeries } from "../state/series";
import { useClock } from "../state/useClock";
import type { Server } from "../state/useServer";
import { useSuggestedSeries } from "../state/useSuggestedSeries";
import { useWorkspaces } from "../state/useWorkspaces";
import { Banner } from "../ui/Banner";
import { FailureBoundary } from "../ui/FailureBoundary";
import { IconButton } from "../ui/IconButton";
import { AddPanelMenu } from "./AddPanelMenu";
import { plainTopics } from "./autoLayout";
import { type Bench, BenchContext } from "./benchContext";
import { Dock } from "./Dock";
import { Help } from "./Help";
import { LayoutMenu } from "./LayoutMenu";
import { PANEL_KINDS } from "./registry";
import { timeShortcuts } from "./timeShortcuts";
import { useLayout } from "./useLayout";
import { usePlotTarget } from "./usePlotTarget";
import { useSavedSetups } from "./useSavedSetups";

interface Props {
  server: Server;
  state: ServerState;
  /** The recording whose topics are listed. */
  picked: Recording;
  /** Whether the server has a project with metrics views. */
  hasViews: boolean;
  onPick: (reference: string | undefined) => void;
}

/** The page once there is something to look at: the panels, and what they share. */
export function Workbench({ server, state, picked, hasViews, onPick }: Props) {
  const { recordings } = state;
  const { workspaceOf, dispatchTo } = useWorkspaces();
  const workspace = workspaceOf(picked.id);
  const { layout, origin, edit, choose } = useLayout(
    recordings,
    picked,
    workspace.suggestion,
    hasViews,
  );
  const eligible = origin === undefined ? plainTopics(picked) : [];
  useSuggestedSeries(picked.id, eligible, workspace.suggestion, dispatchTo);
  const panels = panelsOf(layout);
  const recordingOf = ({ recording }: PanelState) =>
    recording === undefined ? picked : findRecording(recording, recordings);
  const { plotFor, noteUse } = usePlotTarget(panels, recordingOf);

  /** Another run of the same robot follows the tree, too. */
  function selectionIn(recording: Recording): Selection {
    const hasIt = recording.topics.some(({ name }) => name === workspace.selectedTopic);
    const { selectedTopic } = hasIt ? workspace : workspaceOf(recording.id);
    const plotted = plotFor(recording).series.filter(({ topic }) => topic === selectedTopic);
    const topic = recording.topics.find(({ name }) => name === selectedTopic);
    return { topic, plotted: plotted.map(({ path }) => path) };
  }

  const selected = selectionIn(picked).topic;
  const timedTopic = selected?.static ? undefined : selected?.name;
  const following = isFollowing(state);
  const shown = panels.flatMap((panel) => recordingOf(panel) ?? []);
  const timelines = joinTimelines(picked, shown);
  const clock = useClock(timelines, following, { recording: picked.id, topic: timedTopic });
  const { view } = clock;

  const setup: Setup = {
    layout,
    selected: { recording: referenceTo(picked, recordings), topic: workspace.selectedTopic },
    time: clock.choice,
  };
  const saved = useSavedSetups({
    recordings,
    current: setup,
    origin,
    onReset: () => choose(undefined),
    onOpen({ layout, selected: { recording, topic }, time }, origin) {
      choose({ layout, origin });
      clock.choose(time);
      onPick(recording);
      const { id } = findRecording(recording, recordings) ?? picked;
      if (topic !== undefined) dispatchTo(id, { type: "selectTopic", topic });
    },
  });

  const dock = useRef<HTMLDivElement>(null);
  const [crowded, setCrowded] = useState(false);
  function add(kind: PanelKind, settings: unknown) {
    setCrowded(panels.length >= MOST_PANELS);
    if (panels.length >= MOST_PANELS) return;
    const panel = { id: newPanelId(), kind: kind.id, settings };
    const { clientWidth = 0, clientHeight = 0 } = dock.current ?? {};
    edit((now) => addPanel(now, panel, clientWidth, clientHeight));
    noteUse(panel);
  }

  const changePanel: Bench["changePanel"] = (id, change) =>
    edit((now) => mapPanels(now, (panel) => (panel.id === id ? { ...panel, ...change } : panel)));

  function togglePlotted(source: SeriesSource) {
    const { id, series } = plotFor(picked);
    const settings = { series: toggleSeries(series, source) };
    if (id === undefined) add(plotPanel, settings);
    else changePanel(id, { settings });
  }

  const sidebar = useRef<HTMLElement>(null);
  const [topicsWanted, setTopicsShown] = useState<boolean>();
  const topicsShown = topicsWanted ?? recordings.length > 0;
  const toggleTopics = () => setTopicsShown(!topicsShown);
  function findTopic() {
    flushSync(() => setTopicsShown(true));
    sidebar.current?.querySelector("input")?.select();
  }
  const shortcuts = [
    ...timeShortcuts(clock),
    { keys: ["/"], description: "Find a topic", run: findTopic },
    { keys: ["t"], description: "Show or hide the topics", run: toggleTopics },
  ];

  const shared = { view, onTime: clock.choose, server: state, following };
  return (
    <BenchContext value={{ layout, picked, shared, recordingOf, selectionIn, changePanel }}>
      <Header server={server} recording={picked} onPickRecording={onPick}>
        <AddPanelMenu recording={picked} selected={selected} onAdd={add} />
        <LayoutMenu
          setup={setup}
          name={picked.name || "metrics"}
          onOpenFile={(file) => void saved.openFile(file)}
          onReset={saved.reset}
        />
        <IconButton
          icon="sidebar"
          label={topicsShown ? "Hide the topics" : "Show the topics"}
          onClick={toggleTopics}
        />
        <Help shortcuts={shortcuts} />
      </Header>
      {saved.error !== undefined && <Banner onDismiss={saved.dismissError}>{saved.error}</Banner>}
      {crowded && (
        <Banner onDismiss={() => setCrowded(false)}>
          {`A layout holds ${MOST_PANELS} panels at most. Close one first.`}
        </Banner>
      )}
      <Gaps state={state} recording={picked} />
      <main className="workbench">
        <section ref={sidebar} className="panel topics" aria-label="Topics" hidden={!topicsShown}>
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
          onFocus={(id) => noteUse(panels.find((panel) => panel.id === id))}
        />
        {view && (
          <FailureBoundary>
            <TimeBar
              server={state}
              recording={picked}
              topic={timedTopic}
              view={view}
              following={following}
              clock={clock}
            />
          </FailureBoundary>
        )}
      </main>
    </BenchContext>
  );
}
