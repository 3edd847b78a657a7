import type { Topic } from "../../api/types";

export type TopicNode =
  | { kind: "topic"; label: string; topic: Topic }
  | { kind: "group"; label: string; prefix: string; topicCount: number; children: TopicNode[] };

const byName = new Intl.Collator("en", { numeric: true });

/** The topics whose name or schema holds every word of `filter`. */
export function filterTopics(topics: Topic[], filter: string): Topic[] {
  const words = filter.toLowerCase().split(/\s+/);
  return topics.filter(({ name, schema }) => {
    const text = `${name} ${schema}`.toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

/** `name` up to and including its next slash after `prefix`; nothing if this is its last part. */
function nextPrefix(name: string, prefix: string): string | undefined {
  const slash = name.indexOf("/", prefix.length + 1);
  return slash < 0 || slash === name.length - 1 ? undefined : name.slice(0, slash + 1);
}

function arrange(topics: Topic[], prefix: string): TopicNode[] {
  const parts = Map.groupBy(topics, (topic) => nextPrefix(topic.name, prefix) ?? topic);
  return [...parts].map(([part, members]): TopicNode => {
    if (typeof part !== "string") {
      return { kind: "topic", label: part.name.slice(prefix.length), topic: part };
    }
    const label = part.slice(prefix.length);
    const children = arrange(members, part);
    const [only] = children;
    if (only && children.length === 1) return { ...only, label: label + only.label };
    return { kind: "group", label, prefix: part, topicCount: members.length, children };
  });
}

/**
 * Arranges topics as files in folders. A folder of one merges with its content, and the labels
 * on the way to a topic add up to its exact name.
 */
export function groupTopics(topics: Topic[]): TopicNode[] {
  return arrange(
    topics.toSorted((a, b) => byName.compare(a.name, b.name)),
    "",
  );
}
