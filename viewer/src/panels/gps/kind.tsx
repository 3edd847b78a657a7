import "./gps.css";
import { useState } from "react";
import * as v from "valibot";
import type { Topic } from "../../api/types";
import { definePanel, type PanelProps } from "../../state/panelKind";
import { chooseTopics, describeTopics, hasSchema, topicsFor } from "../../state/topicChoice";
import { Icon } from "../../ui/Icon";
import { Notice } from "../../ui/Notice";
import { Panel } from "../../ui/Panel";
import { TopicsMenu } from "../../ui/TopicsMenu";
import type { Camera } from "./camera";
import { TrackMap } from "./TrackMap";

/** As many as there are colours to tell them by. */
const MOST_TOPICS = 8;

interface Settings {
  topics?: string[];
}

function suits(topic: Topic): boolean {
  return hasSchema(topic, /^GeoPoints$|[./:](NavSatFix|GPSFix|LocationFix)$/);
}

function GpsPanel({ settings, onSettings, recording, view, onTime }: PanelProps<Settings>) {
  const { offered, usual, shown } = chooseTopics(recording.topics, settings.topics, suits);
  const topics = shown.slice(0, MOST_TOPICS).map(({ name }) => name);
  const [camera, setCamera] = useState<Camera>();
  const menu = (
    <>
      <span className="soft clipped spacer">
        {shown.length > MOST_TOPICS && `The first ${MOST_TOPICS} are drawn.`}
      </span>
      <TopicsMenu
        icon="track"
        chosen={settings.topics}
        onChoose={(names) => onSettings({ topics: names })}
        {...{ offered, usual }}
      />
    </>
  );
  return (
    <Panel className="gps" tools={offered.length > Math.min(1, shown.length) && menu}>
      {topics.length > 0 ? (
        <TrackMap
          key={JSON.stringify(topics)}
          recording={recording.id}
          onCamera={setCamera}
          {...{ topics, view, onTime, camera }}
        />
      ) : offered.length > 0 ? (
        <Notice icon="track" title="No topic is chosen">
          Tick one in the list of topics above.
        </Notice>
      ) : (
        <Notice icon="track" title="This recording has no GPS fixes">
          NavSatFix, GPSFix, LocationFix and GeoPoints show here once they are logged.
        </Notice>
      )}
    </Panel>
  );
}

export const gpsPanel = definePanel<Settings>({
  id: "gps",
  title: "GPS",
  description: "The track, and the fix at the cursor",
  icon: <Icon name="track" />,
  settings: v.object({ topics: v.optional(v.array(v.string())) }),
  subject: describeTopics,
  topics: { suits, settingsFor: topicsFor, automatic: 1, gathers: true },
  View: GpsPanel,
});
