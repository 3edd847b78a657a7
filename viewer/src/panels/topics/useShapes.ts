import { describeError, fetchFields, fetchMessage } from "../../api/client";
import type { Field, Struct, Topic, TopicAddress } from "../../api/types";
import { useQuery, useSlowVersion } from "../../state/useQuery";

/** What the tree needs to open a topic. */
export interface Shape {
  fields: Field[];
  /** The newest message, which gives lists their lengths. Fetched only if there are lists. */
  newest?: Struct | null;
  error?: string;
}

type Shapes = ReadonlyMap<string, Shape & { version: string }>;

function hasList(fields: Field[]): boolean {
  return fields.some((field) => field.kind === "list" || hasList(field.children));
}

async function loadShape(address: TopicAddress, signal: AbortSignal): Promise<Shape> {
  try {
    const fields = await fetchFields(address, signal);
    if (!hasList(fields)) return { fields };
    const { message } = await fetchMessage({ ...address, timeline: "log_time" }, signal);
    return { fields, newest: message };
  } catch (error) {
    return { fields: [], error: describeError(error) };
  }
}

/** The shapes of the open topics by name, each fetched again only if its data changed. */
export function useShapes(recording: string, open: Topic[]): ReadonlyMap<string, Shape> {
  const names = open.map((topic) => topic.name);
  const versions = useSlowVersion(names.join(), open.map((topic) => topic.version).join());
  const outcome = useQuery({ recording, names, versions }, async (_, signal, previous?: Shapes) => {
    const shapes = new Map<string, Shape & { version: string }>();
    for (const { name, version } of open) {
      const known = previous?.get(name);
      const holds = known?.version === version && known.error === undefined;
      const shape = holds ? known : await loadShape({ recording, topic: name }, signal);
      shapes.set(name, { ...shape, version });
    }
    return shapes;
  });
  return outcome?.answer ?? new Map();
}
