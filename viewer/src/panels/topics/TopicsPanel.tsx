import "./topics.css";
import { useState } from "react";
import type { Problem, Recording } from "../../api/types";
import { fieldId } from "../../state/fields";
import type { Series, SeriesSource } from "../../state/series";
import type { Dispatch, Workspace } from "../../state/workspace";
import { Icon } from "../../ui/Icon";
import { Notice } from "../../ui/Notice";
import { Tree } from "../../ui/Tree";
import { RowContent } from "./RowContent";
import { type Row, treeRows } from "./rows";
import { filterTopics, groupTopics } from "./topicGroups";
import { useShapes } from "./useShapes";

interface Props {
  recording: Recording;
  problems: Problem[];
  workspace: Workspace;
  dispatch: Dispatch;
  plotted: Series[];
  onTogglePlotted: (source: SeriesSource) => void;
}

export function TopicsPanel(props: Props) {
  const { recording, problems, workspace, dispatch, plotted, onTogglePlotted } = props;
  const [filter, setFilter] = useState("");
  const [closedGroups, setClosedGroups] = useState<ReadonlyMap<string, boolean>>(new Map());
  const [elementLimits, setElementLimits] = useState<ReadonlyMap<string, number>>(new Map());

  const topics = filterTopics(recording.topics, filter);
  const open = topics.filter(({ name }) => workspace.expanded.has(fieldId(name, [])));
  const shapes = useShapes(recording.id, open);
  const rows = [
    ...treeRows(groupTopics(topics), {
      workspace,
      plotted,
      shapes,
      problems: new Map(problems.toReversed().map(({ subject, message }) => [subject, message])),
      elementLimits,
      isGroupOpen: (prefix) => !closedGroups.get(prefix),
    }),
  ];

  function changeFilter(text: string) {
    setFilter(text);
    // A match inside a closed group would look like no match.
    setClosedGroups(new Map());
  }

  function expand(row: Row, open: boolean) {
    if (row.kind === "group") setClosedGroups(new Map(closedGroups).set(row.prefix, !open));
    else dispatch({ type: "expand", id: row.id, open });
  }

  function activate(row: Row) {
    if (row.kind === "topic") {
      dispatch({ type: "selectTopic", topic: row.topic.name });
      expand(row, !(row.selected && row.expanded));
    } else if (row.kind === "field" && row.source) {
      onTogglePlotted(row.source);
    } else if (row.kind === "more") {
      setElementLimits(new Map(elementLimits).set(row.list, row.nextLimit));
    } else if (row.expanded !== undefined) {
      expand(row, !row.expanded);
    }
  }

  const total = recording.topics.length;
  const tally = topics.length === total ? total : `${topics.length} of ${total}`;
  return (
    <>
      <div className="topics-head">
        <h2>Topics</h2>
        <span className="tag">{tally}</span>
      </div>
      <label className="search-box topic-filter">
        <Icon name="search" />
        <input
          type="search"
          aria-label="Filter topics"
          placeholder="Filter by name or schema"
          spellCheck={false}
          value={filter}
          onChange={(event) => changeFilter(event.target.value)}
        />
      </label>
      {rows.length > 0 ? (
        <Tree
          key={filter}
          label="Topics and their fields"
          rows={rows}
          renderRow={(row) => <RowContent row={row} />}
          onActivate={activate}
          onExpand={expand}
        />
      ) : (
        <Notice icon="search" title="No topic matches">
          Every word must occur in a topic's name or schema.
        </Notice>
      )}
    </>
  );
}
