import type { Field, Topic } from "../api/types";

// For panels that show all the topics of a kind together, until the user chooses.

/** Whether one of its schemas, or of a Rerun entity's archetypes, has such a name. */
export function hasSchema(topic: Topic, name: RegExp): boolean {
  return topic.schema.split(/, |\+/).some((each) => name.test(each));
}

/** Only that topic if the user opened it, and all if the page lays itself out. */
export function topicsFor(topic: Topic, fields: Field[]): { topics?: string[] } {
  return fields.length > 0 ? { topics: [topic.name] } : {};
}

export function describeTopics({ topics }: { topics?: string[] }): string | undefined {
  return topics?.length === 1 ? topics[0] : undefined;
}

export interface TopicChoice {
  /** The suitable ones, and any other that was chosen. */
  offered: Topic[];
  usual: string[];
  shown: Topic[];
}

/** `byHand` is for topics that are offered, but never shown unasked. */
export function chooseTopics(
  all: Topic[],
  chosen: string[] | undefined,
  suits: (topic: Topic) => boolean,
  byHand?: (topic: Topic) => boolean,
): TopicChoice {
  const usual = all.filter(suits).map(({ name }) => name);
  const shown = all.filter(({ name }) => (chosen ?? usual).includes(name));
  const offered = all.filter((topic) => suits(topic) || byHand?.(topic) || shown.includes(topic));
  return { offered, usual, shown };
}
