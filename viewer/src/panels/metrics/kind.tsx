import { definePanel } from "../../state/panelKind";
import { Icon } from "../../ui/Icon";
import { MetricsPanel } from "./MetricsPanel";
import { type MetricsSettings, settingsSchema } from "./settings";

export const metricsPanel = definePanel<MetricsSettings>({
  id: "metrics",
  title: "Metrics",
  description: "A dashboard of a metrics view",
  icon: <Icon name="bars" />,
  settings: settingsSchema,
  subject: ({ view }) => view,
  View: MetricsPanel,
});
