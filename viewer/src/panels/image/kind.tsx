import * as v from "valibot";
import type { Topic } from "../../api/types";
import { definePanel, type PanelProps } from "../../state/panelKind";
import { Icon } from "../../ui/Icon";
import { indexSetting, SCALE_SETTINGS } from "../../ui/scaleSettings";
import { TopicPanel } from "../../ui/TopicPanel";
import { holds, mediaKindOf } from "./mediaKinds";
import type { Look } from "./PictureView";
import { TopicPicture } from "./TopicPicture";

interface Settings extends Look {
  topic?: string;
}

function suits(topic: Topic): boolean {
  return mediaKindOf(topic) !== undefined;
}

/** The one video file of a recording shows in the panel of its references. */
function warrants(topic: Topic, all: Topic[]): boolean {
  const files = all.filter((other) => holds(other, "asset"));
  const isReferredTo = files.length === 1 && all.some((other) => holds(other, "reference"));
  return mediaKindOf(topic) !== "asset" || !isReferredTo;
}

function ImagePanel({ settings, onSettings, recording, view }: PanelProps<Settings>) {
  return (
    <TopicPanel
      icon="image"
      holding="images or video"
      topics={recording.topics.filter(suits)}
      chosen={settings.topic}
      onChoose={(topic) => onSettings({ topic })}
    >
      {(topic) => (
        <TopicPicture
          key={topic.name}
          look={settings}
          onLook={(look) => onSettings({ ...look, topic: topic.name })}
          {...{ recording, topic, view }}
        />
      )}
    </TopicPanel>
  );
}

export const imagePanel = definePanel<Settings>({
  id: "image",
  title: "Image",
  description: "Camera images, depth and video",
  icon: <Icon name="image" />,
  settings: v.object({
    topic: v.optional(v.string()),
    channel: v.optional(indexSetting),
    ...SCALE_SETTINGS,
  }),
  subject: ({ topic }) => topic,
  topics: { suits, settingsFor: (topic) => ({ topic: topic.name }), automatic: 4, warrants },
  View: ImagePanel,
});
