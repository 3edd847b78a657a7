import { useState } from "react";
import type { Field, Struct, Value } from "../../api/types";
import { countOf, formatCount } from "../../ui/format";
import { Icon } from "../../ui/Icon";
import { Scalar } from "./Scalar";

const FIRST_ELEMENTS = 16;
const FIRST_MEMBERS = 100;
const MORE_ENTRIES = 128;

/** Deeper structs and longer lists start closed, which bounds what a first look renders. */
const OPEN_DEPTH = 5;
const OPEN_LIST_LENGTH = 4;

interface Entry {
  name: string;
  value: Value;
  field: Field | undefined;
}

interface EntriesProps {
  count: number;
  firstShown: number;
  take: (count: number) => Entry[];
  depth: number;
}

function Entries({ count, firstShown, take, depth }: EntriesProps) {
  const [limit, setLimit] = useState(firstShown);
  return (
    <ul className="value-tree">
      {take(limit).map((entry) => (
        <Node key={entry.name} {...entry} depth={depth} />
      ))}
      {count > limit && (
        <li className="value-leaf">
          <button type="button" className="link" onClick={() => setLimit(limit + MORE_ENTRIES)}>
            Show more ({formatCount(count - limit)} left)
          </button>
        </li>
      )}
    </ul>
  );
}

interface MembersProps {
  struct: Struct;
  fields: Field[] | undefined;
  depth: number;
}

export function Members({ struct, fields, depth }: MembersProps) {
  const members = Object.entries(struct);
  const take = (count: number) =>
    members.slice(0, count).map(([name, value]) => ({
      name,
      value,
      field: fields?.find((field) => field.name === name),
    }));
  return <Entries count={members.length} firstShown={FIRST_MEMBERS} take={take} depth={depth} />;
}

interface ElementsProps {
  list: Value[];
  item: Field | undefined;
  depth: number;
}

function Elements({ list, item, depth }: ElementsProps) {
  const take = (count: number) =>
    list.slice(0, count).map((value, index) => ({ name: `[${index}]`, value, field: item }));
  return <Entries count={list.length} firstShown={FIRST_ELEMENTS} take={take} depth={depth} />;
}

function Node({ name, value, field, depth }: Entry & { depth: number }) {
  const [chosen, setChosen] = useState<boolean>();
  if (typeof value !== "object" || value === null) {
    return (
      <li className="value-leaf">
        <span className="value-name">{name}</span> <Scalar value={value} kind={field?.kind} />
      </li>
    );
  }

  const isList = Array.isArray(value);
  const size = isList ? value.length : Object.keys(value).length;
  const open = chosen ?? (depth < OPEN_DEPTH && size > 0 && (!isList || size <= OPEN_LIST_LENGTH));
  return (
    <li>
      <button
        type="button"
        className="value-branch"
        aria-expanded={open}
        onClick={() => setChosen(!open)}
      >
        <Icon name="chevron" />
        <span className="clipped">{name}</span>{" "}
        {(isList || !open) && (
          <span className="value-size soft">{countOf(size, isList ? "item" : "field")}</span>
        )}
      </button>
      {open &&
        (isList ? (
          <Elements list={value} item={field?.children[0]} depth={depth + 1} />
        ) : (
          <Members struct={value} fields={field?.children} depth={depth + 1} />
        ))}
    </li>
  );
}
