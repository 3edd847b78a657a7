import * as v from "valibot";
import { definePanel } from "../../state/panelKind";
import { Icon } from "../../ui/Icon";
import { MessagePanel, type MessageSettings } from "./MessagePanel";

export const messagePanel = definePanel<MessageSettings>({
  id: "message",
  title: "Message",
  description: "A topic's fields at the cursor",
  icon: <Icon name="message" />,
  settings: v.object({ topic: v.optional(v.string()) }),
  subject: ({ topic }) => topic,
  topics: { suits: () => true, settingsFor: (topic) => ({ topic: topic.name }) },
  View: MessagePanel,
});
