import * as v from "valibot";
import type { Topic } from "../../api/types";
import { definePanel, type PanelProps } from "../../state/panelKind";
import { hasSchema } from "../../state/topicChoice";
import { Icon } from "../../ui/Icon";
import { indexSetting, SCALE_SETTINGS } from "../../ui/scaleSettings";
import { TopicPanel } from "../../ui/TopicPanel";
import { type TensorLook, TopicTensor } from "./TopicTensor";

interface Settings extends TensorLook {
  topic?: string;
}

function suits(topic: Topic): boolean {
  return hasSchema(topic, /^(tailrace\.)?Tensor$/);
}

function TensorPanel({ settings, onSettings, recording, view }: PanelProps<Settings>) {
  return (
    <TopicPanel
      icon="tensor"
      holding="tensors"
      topics={recording.topics.filter(suits)}
      chosen={settings.topic}
      onChoose={(topic) => onSettings({ topic })}
    >
      {(topic) => (
        <TopicTensor
          key={topic.name}
          recording={recording.id}
          look={settings}
          onLook={(look) => onSettings({ ...look, topic: topic.name })}
          {...{ topic, view }}
        />
      )}
    </TopicPanel>
  );
}

export const tensorPanel = definePanel<Settings>({
  id: "tensor",
  title: "Tensor",
  description: "Slices of an array, in colour",
  icon: <Icon name="tensor" />,
  settings: v.object({
    topic: v.optional(v.string()),
    dimensions: v.optional(v.tuple([indexSetting, indexSetting])),
    indices: v.optional(v.array(indexSetting)),
    ...SCALE_SETTINGS,
  }),
  subject: ({ topic }) => topic,
  topics: { suits, settingsFor: (topic) => ({ topic: topic.name }), automatic: 2 },
  View: TensorPanel,
});
