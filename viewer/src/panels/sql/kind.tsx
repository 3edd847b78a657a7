import * as v from "valibot";
import { definePanel } from "../../state/panelKind";
import { Icon } from "../../ui/Icon";
import { SqlPanel, type SqlSettings } from "./SqlPanel";
import { starterQuery } from "./starterQuery";

export const sqlPanel = definePanel<SqlSettings>({
  id: "sql",
  title: "SQL",
  description: "Query topics as tables",
  icon: <Icon name="table" />,
  settings: v.object({
    query: v.optional(v.string()),
    show: v.optional(v.picklist(["table", "chart"]), "table"),
  }),
  topics: {
    suits: () => true,
    settingsFor: (topic, fields) => ({ query: starterQuery(topic, fields, []), show: "table" }),
  },
  // A result cannot be had again without running the query.
  staysMounted: true,
  View: SqlPanel,
});
