import type { Topic } from "../../api/types";
import type { PanelKind } from "../../state/panelKind";
import { useFields } from "../../state/useFields";

interface Props {
  recording: string;
  topic: Topic;
  kinds: readonly PanelKind[];
  onOpen: (kind: PanelKind, settings: unknown) => void;
}

/** Offers a new panel of each kind that suits the topic. */
export function OpenIn({ recording, topic, kinds, onOpen }: Props) {
  const fields = useFields(recording, topic);
  return (
    <div className="open-in">
      <p className="soft clipped" title={topic.name}>
        Open <b>{topic.name}</b> in a new panel
      </p>
      {kinds
        .filter((kind) => kind.topics?.suits(topic))
        .map((kind) => (
          <button
            key={kind.id}
            type="button"
            className="button"
            aria-label={`Open in ${kind.title}`}
            disabled={!fields}
            onClick={() => onOpen(kind, kind.topics?.settingsFor(topic, fields ?? []))}
          >
            {kind.icon}
            {kind.title}
          </button>
        ))}
    </div>
  );
}
