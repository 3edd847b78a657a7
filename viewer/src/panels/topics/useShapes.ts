import { type Asker, describeError } from "../../api/asker";
import { fetchFields, fetchMessage } from "../../api/client";
import type { Field, Struct, Topic, TopicAddress } from "../../api/types";
import { useQuery } from "../../state/useQuery";

/** What the tree needs to open a topic. */
export interface Shape {
  fields: Field[];
  /** The newest message, which gives lists their lengths. Fetched only if there are lists. */
  newest?: Struct | null;
  error?: string;
}

function hasList(fields: Field[]): boolean {
  return fields.some((field) => field.kind === "list" || hasList(field.children));
}

async function loadShape(address: TopicAddress, server: Asker): Promise<Shape> {
  try {
    const fields = await fetchFields(address, server);
    if (!hasList(fields)) return { fields };
    const { message } = await fetchMessage({ ...address, timeline: "log_time" }, server);
    return { fields, newest: message };
  } catch (error) {
    return { fields: [], error: describeError(error) };
  }
}

/** The shapes of the open topics by name. */
export function useShapes(recording: string, open: Topic[]): ReadonlyMap<string, Shape> {
  const outcome = useQuery(
    open.map(({ name }) => ({ recording, topic: name })),
    async (addresses, server) => {
      const shapes = new Map<string, Shape>();
      for (const address of addresses) shapes.set(address.topic, await loadShape(address, server));
      return shapes;
    },
    { slow: true },
  );
  return outcome?.answer ?? new Map();
}
