import { fetchFields } from "../../api/client";
import type { Field, Recording } from "../../api/types";
import { useQuery, useSlowVersion } from "../../state/useQuery";
import { topicsIn } from "./completion";

/** The columns of the tables that `sql` names. A table spans all recordings. */
export function useColumns(sql: string, recordings: Recording[]): Field[] {
  const named = recordings.flatMap(({ id, topics }) =>
    topicsIn(sql, topics).map(({ name, version }) => ({
      address: { recording: id, topic: name },
      version,
    })),
  );
  const addresses = named.map(({ address }) => address);
  const versions = useSlowVersion(
    JSON.stringify(addresses),
    named.map(({ version }) => version).join(),
  );
  const outcome = useQuery(
    named.length > 0 ? { addresses, versions } : undefined,
    async (asked, signal) => {
      const fields: Field[] = [];
      for (const address of asked.addresses) fields.push(...(await fetchFields(address, signal)));
      return fields;
    },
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
