import "./sql.css";
import type { KeyboardEvent } from "react";
import type { PanelProps } from "../../state/panelKind";
import { useFields } from "../../state/useFields";
import { countOf, formatCount } from "../../ui/format";
import { Icon } from "../../ui/Icon";
import { ErrorText, Notice } from "../../ui/Notice";
import { Panel } from "../../ui/Panel";
import { ResultTable } from "./ResultTable";
import { starterQuery } from "./starterQuery";
import { type SqlRun, useSqlRun } from "./useSqlRun";

export interface SqlSettings {
  /** Left out until the user writes a query of their own. */
  query?: string;
}

function summarize(run: SqlRun): string {
  if (run.status !== "done") return "";
  const { rows, truncated, collected } = run.result;
  const gap = collected ? ", without older rows that are no longer held" : "";
  const time = `${formatCount(Math.ceil(run.milliseconds))} ms`;
  return `${truncated ? "Only the first " : ""}${countOf(rows.length, "row")} in ${time}${gap}`;
}

function Outcome({ run }: { run: SqlRun }) {
  switch (run.status) {
    case "idle":
      return (
        <Notice icon="table" title="Press Ctrl+Enter to run the query">
          Each topic is a table, under its name in double quotes.
        </Notice>
      );
    case "running":
      return <Notice icon="table" title="Running…" />;
    case "failed":
      return <ErrorText>{run.error}</ErrorText>;
    case "done":
      return <ResultTable result={run.result} />;
  }
}

export function SqlPanel({ settings, onSettings, recording, selection }: PanelProps<SqlSettings>) {
  const { topic, plotted } = selection;
  const fields = useFields(recording.id, settings.query === undefined ? topic : undefined);
  const { run, start, cancel } = useSqlRun();
  const sql = settings.query ?? starterQuery(topic, fields ?? [], plotted);
  const running = run.status === "running";

  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    void start(sql);
  }

  const tools = (
    <>
      <span className="spacer soft clipped" aria-live="polite">
        {summarize(run)}
      </span>
      {settings.query !== undefined && topic && (
        <button
          type="button"
          className="button quiet"
          onClick={() => onSettings({ ...settings, query: undefined })}
        >
          Query the selected topic
        </button>
      )}
      <button
        type="button"
        className="button primary"
        onClick={() => (running ? cancel() : void start(sql))}
      >
        <Icon name={running ? "close" : "play"} />
        {running ? "Cancel" : "Run"}
      </button>
    </>
  );
  return (
    <Panel className="sql" tools={tools}>
      <div className="sql-body">
        <textarea
          aria-label="SQL query"
          spellCheck={false}
          autoCapitalize="off"
          value={sql}
          onChange={(event) => onSettings({ ...settings, query: event.target.value })}
          onKeyDown={onKeyDown}
        />
        <div className="sql-outcome">
          <Outcome run={run} />
        </div>
      </div>
    </Panel>
  );
}
