import { fetchFields } from "../../api/client";
import type { Field, Recording } from "../../api/types";
import { useQuery } from "../../state/useQuery";
import { topicsIn } from "./completion";

/** The columns of the tables that `sql` names. A table spans all recordings. */
export function useColumns(sql: string, recordings: Recording[]): Field[] {
  const named = recordings.flatMap(({ id, topics }) =>
    topicsIn(sql, topics).map(({ name }) => ({ recording: id, topic: name })),
  );
  const outcome = useQuery(
    named.length > 0 ? named : undefined,
    async (asked, server) =>
      (await Promise.all(asked.map((one) => fetchFields(one, server)))).flat(),
    { slow: true },
  );
  if (named.length === 0) return [];

  const added = recordings.flatMap(({ timelines, labels }) => [
    ...timelines.map(({ name, kind }) => ({ name, type: kind })),
    ...["recording", ...Object.keys(labels)].map((name) => ({ name, type: "string" })),
  ]);
  return [
    ...(outcome?.answer ?? []),
    ...added.map((column): Field => ({ ...column, kind: "string", children: [] })),
  ];
}
