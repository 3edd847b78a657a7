import { definePanel } from "../../state/panelKind";
import { describeTopics, topicsFor } from "../../state/topicChoice";
import { Icon } from "../../ui/Icon";
import { LogPanel } from "./LogPanel";
import { isLog, SETTINGS, type Settings } from "./settings";

export const logPanel = definePanel<Settings>({
  id: "log",
  title: "Log",
  description: "Lines of text, by level and search",
  icon: <Icon name="log" />,
  settings: SETTINGS,
  subject: describeTopics,
  topics: { suits: isLog, settingsFor: topicsFor, automatic: 1, place: "strip", gathers: true },
  View: LogPanel,
});
