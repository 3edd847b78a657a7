import "./log.css";
import { type KeyboardEvent, useMemo, useRef, useState } from "react";
import { LEVELS } from "../../api/log";
import type { PanelProps } from "../../state/panelKind";
import { chooseTopics } from "../../state/topicChoice";
import { Icon } from "../../ui/Icon";
import { Notice } from "../../ui/Notice";
import { Panel } from "../../ui/Panel";
import { Picker } from "../../ui/Picker";
import { TopicsMenu } from "../../ui/TopicsMenu";
import { LogLines } from "./LogLines";
import { wordsOf } from "./search";
import { isLog, isString, type Settings } from "./settings";

const LEVEL_OPTIONS = LEVELS.map((value) => ({
  value,
  label: `${value[0]?.toUpperCase()}${value.slice(1)}${value === "fatal" ? "" : " and up"}`,
}));

export function LogPanel({ settings, onSettings, recording, view, onTime }: PanelProps<Settings>) {
  const { level, search = "" } = settings;
  const { offered, usual, shown } = chooseTopics(
    recording.topics,
    settings.topics,
    isLog,
    isString,
  );
  const words = useMemo(() => wordsOf(search), [search]);
  const field = useRef<HTMLInputElement>(null);
  // Settings come back through the dock, too late for the caret to keep its place.
  const [typed, setTyped] = useState<string>();

  function enterLines(event: KeyboardEvent) {
    if (event.key !== "Enter" && event.key !== "ArrowDown") return;
    event.preventDefault();
    field.current?.closest(".log")?.querySelector<HTMLElement>(".log-list")?.focus();
  }

  const tools = (
    <>
      <label className="search-box log-search">
        <Icon name="search" />
        <input
          ref={field}
          type="search"
          aria-label="Search the log"
          placeholder="Search"
          title='Words, or "a phrase", in the message or the name'
          spellCheck={false}
          value={typed ?? search}
          onChange={({ target: { value } }) => {
            setTyped(value);
            onSettings({ ...settings, search: value || undefined });
          }}
          onBlur={() => setTyped(undefined)}
          onKeyDown={enterLines}
        />
      </label>
      <Picker
        label="Least level"
        none="All levels"
        value={level}
        options={LEVEL_OPTIONS}
        onChange={(name) =>
          onSettings({ ...settings, level: LEVELS.find((each) => each === name) })
        }
      />
      {(offered.length > 1 || shown.length === 0) && (
        <TopicsMenu
          icon="log"
          chosen={settings.topics}
          onChoose={(topics) => onSettings({ ...settings, topics })}
          {...{ offered, usual }}
        />
      )}
    </>
  );

  const topics = shown.map(({ name }) => name);
  const timeline = view?.timeline.name ?? "log_time";
  return (
    <Panel className="log" tools={offered.length > 0 && tools}>
      {shown.length > 0 ? (
        <LogLines
          filter={{ recording: recording.id, topics, timeline, level, words }}
          onSearch={() => {
            field.current?.focus();
            field.current?.select();
          }}
          {...{ view, onTime }}
        />
      ) : offered.length > 0 ? (
        <Notice icon="log" title="No topic is chosen">
          Tick one in the list of topics above.
        </Notice>
      ) : (
        <Notice icon="log" title="This recording has no log">
          ROS's and Foxglove's Log, and any TextLog, show here once they are logged.
        </Notice>
      )}
    </Panel>
  );
}
