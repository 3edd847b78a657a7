import * as v from "valibot";
import type { Recording, Topic } from "../api/types";
import type { PanelKind } from "../state/panelKind";
import { Menu, MenuItem } from "../ui/Menu";
import { PANEL_KINDS } from "./registry";

interface Props {
  recording: Recording;
  selected: Topic | undefined;
  onAdd: (kind: PanelKind, settings: unknown) => void;
}

export function AddPanelMenu({ recording, selected, onAdd }: Props) {
  /** A kind that is made for some schemas starts on a topic that has one. */
  function firstSettings({ topics, settings }: PanelKind): unknown {
    const candidates = selected ? [selected, ...recording.topics] : recording.topics;
    const topic = topics?.automatic && !topics.gathers ? candidates.find(topics.suits) : undefined;
    return topic ? topics?.settingsFor(topic, []) : v.parse(settings, {});
  }

  return (
    <Menu icon="plus" label="Add panel">
      {(close) =>
        PANEL_KINDS.map((kind) => (
          <MenuItem
            key={kind.id}
            icon={kind.icon}
            label={kind.title}
            description={kind.description}
            onClick={() => {
              close();
              onAdd(kind, firstSettings(kind));
            }}
          />
        ))
      }
    </Menu>
  );
}
