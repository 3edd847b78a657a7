import "./sql.css";
import { useMemo } from "react";
import type { PanelProps } from "../../state/panelKind";
import { useFields } from "../../state/useFields";
import { download } from "../../ui/download";
import { countOf, formatCount } from "../../ui/format";
import { Icon } from "../../ui/Icon";
import { IconButton } from "../../ui/IconButton";
import { ErrorText, Notice } from "../../ui/Notice";
import { Panel } from "../../ui/Panel";
import { Segments } from "../../ui/Segments";
import { hasFormula, toCsv } from "./csv";
import { Editor } from "./Editor";
import { ResultChart } from "./ResultChart";
import { ResultTable } from "./ResultTable";
import { starterQuery } from "./starterQuery";
import { type SqlRun, useSqlRun } from "./useSqlRun";

export interface SqlSettings {
  /** Left out until the user writes a query of their own. */
  query?: string;
  show: "table" | "chart";
}

const SHOWN_AS = [
  { value: "table", icon: "table", label: "Table" },
  { value: "chart", icon: "plot", label: "Chart" },
] as const;

function summarize(run: SqlRun): string {
  if (run.status !== "done") return "";
  const { rows, truncated, collected } = run.result;
  const gap = collected ? ", without older rows that are no longer held" : "";
  const time = `${formatCount(Math.ceil(run.milliseconds))} ms`;
  return `${truncated ? "Only the first " : ""}${countOf(rows.length, "row")} in ${time}${gap}`;
}

function Outcome({ run, show }: { run: SqlRun; show: SqlSettings["show"] }) {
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
      return show === "chart" ? (
        <ResultChart result={run.result} />
      ) : (
        <ResultTable result={run.result} />
      );
  }
}

export function SqlPanel({
  settings,
  onSettings,
  recording,
  selection,
  server,
}: PanelProps<SqlSettings>) {
  const { topic, plotted } = selection;
  const fields = useFields(recording.id, settings.query === undefined ? topic : undefined);
  const { run, start, cancel } = useSqlRun();
  const sql = settings.query ?? starterQuery(topic, fields ?? [], plotted);
  const running = run.status === "running";

  const offersRaw = useMemo(() => run.status === "done" && hasFormula(run.result), [run]);
  const saveCsv = (raw: boolean) =>
    run.status === "done" && download("result.csv", "text/csv", toCsv(run.result, { raw }));

  const tools = (
    <>
      <button
        type="button"
        className="button primary"
        onClick={() => (running ? cancel() : void start(sql))}
      >
        <Icon name={running ? "close" : "play"} />
        {running ? "Cancel" : "Run"}
      </button>
      {settings.query !== undefined && topic && (
        <button
          type="button"
          className="button quiet"
          onClick={() => onSettings({ ...settings, query: undefined })}
        >
          Query the selected topic
        </button>
      )}
      <span className="sql-summary soft clipped" aria-live="polite">
        {summarize(run)}
      </span>
      <Segments
        label="Show the result as"
        value={settings.show}
        options={SHOWN_AS}
        onChange={(show) => onSettings({ ...settings, show })}
      />
      <IconButton
        icon="download"
        label="Download as CSV"
        disabled={run.status !== "done"}
        onClick={() => saveCsv(false)}
      />
      {offersRaw && (
        <button
          type="button"
          className="button quiet"
          title="Download without the ' that keeps a spreadsheet from running text as a formula"
          onClick={() => saveCsv(true)}
        >
          Raw CSV
        </button>
      )}
    </>
  );
  return (
    <Panel className="sql" tools={tools}>
      <div className="sql-body">
        <Editor
          sql={sql}
          recordings={server.recordings}
          onChange={(query) => onSettings({ ...settings, query })}
          onRun={() => void start(sql)}
        />
        <div className="sql-outcome">
          <Outcome run={run} show={settings.show} />
        </div>
      </div>
    </Panel>
  );
}
