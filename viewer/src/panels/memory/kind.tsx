import * as v from "valibot";
import { definePanel } from "../../state/panelKind";
import { Icon } from "../../ui/Icon";
import { MemoryPanel } from "./MemoryPanel";

export const memoryPanel = definePanel({
  id: "memory",
  title: "Memory",
  description: "The budget, caches and drops",
  icon: <Icon name="memory" />,
  settings: v.object({}),
  View: MemoryPanel,
});
