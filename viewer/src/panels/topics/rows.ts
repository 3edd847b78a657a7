import type { Field, FieldPath, Topic, Value } from "../../api/types";
import { putField } from "../../state/fieldDrag";
import { childValue, fieldId, isPlottable, isState } from "../../state/fields";
import { type Series, type SeriesSource, seriesId } from "../../state/series";
import type { Workspace } from "../../state/workspace";
import type { TreeRow } from "../../ui/Tree";
import type { TopicNode } from "./topicGroups";
import type { Shape } from "./useShapes";

const FIRST_ELEMENTS = 16;
const MORE_ELEMENTS = 128;

export type Row = TreeRow & { label: string } & (
    | { kind: "group"; prefix: string; topicCount: number }
    | { kind: "topic"; topic: Topic; problem?: string }
    | { kind: "field"; type: string; source?: SeriesSource; series?: Series }
    | { kind: "more"; list: string; nextLimit: number }
    | { kind: "note" }
  );

export interface TreeContent {
  workspace: Workspace;
  plotted: Series[];
  shapes: ReadonlyMap<string, Shape>;
  /** The first problem of each subject. */
  problems: ReadonlyMap<string, string>;
  /** How many elements to show of the lists for which the user asked for more, by `fieldId`. */
  elementLimits: ReadonlyMap<string, number>;
  isGroupOpen: (prefix: string) => boolean;
}

/** A place in a topic's messages, with what the newest message holds there. */
interface Place {
  topic: string;
  path: FieldPath;
  value: Value | undefined;
  depth: number;
}

function descend({ topic, path, value, depth }: Place, step: string | number): Place {
  return { topic, path: [...path, step], value: childValue(value, step), depth: depth + 1 };
}

function note(parent: Place, label: string): Row {
  const id = `${fieldId(parent.topic, parent.path)} note`;
  return { kind: "note", id, depth: parent.depth + 1, label };
}

function* memberRows(members: Field[], parent: Place, content: TreeContent): Generator<Row> {
  for (const member of members) yield* fieldRows(member, descend(parent, member.name), content);
}

function* elementRows(item: Field, list: Place, content: TreeContent): Generator<Row> {
  const id = fieldId(list.topic, list.path);
  const length = Array.isArray(list.value) ? list.value.length : 0;
  const shown = Math.min(length, content.elementLimits.get(id) ?? FIRST_ELEMENTS);
  if (length === 0) yield note(list, "Empty in the newest message");
  for (let index = 0; index < shown; index++) yield* fieldRows(item, descend(list, index), content);
  if (shown < length) {
    const label = `Show ${Math.min(MORE_ELEMENTS, length - shown)} more`;
    const nextLimit = shown + MORE_ELEMENTS;
    yield { kind: "more", id: `${id} more`, depth: list.depth + 1, label, list: id, nextLimit };
  }
}

function* fieldRows(field: Field, place: Place, content: TreeContent): Generator<Row> {
  const { topic, path, value, depth } = place;
  const id = fieldId(topic, path);
  const step = path.at(-1);
  const label = typeof step === "number" ? `[${step}]` : field.name;
  const row = { kind: "field", id, depth, label, type: field.type } as const;
  const [item] = field.children;
  const expanded = content.workspace.expanded.has(id);

  if (isPlottable(field)) {
    const series = content.plotted.find((one) => seriesId(one) === id);
    const source = { topic, path, stepped: isState(field) };
    const onDrag = (transfer: DataTransfer) => putField(transfer, source);
    yield { ...row, source, series, onDrag, checked: series !== undefined };
  } else if (!item) {
    yield row;
  } else if (field.kind === "list") {
    yield { ...row, expanded, type: `[${Array.isArray(value) ? value.length : 0}]` };
    if (expanded) yield* elementRows(item, place, content);
  } else {
    yield { ...row, expanded, type: "" };
    if (expanded) yield* memberRows(field.children, place, content);
  }
}

function* topicRows(
  topic: Topic,
  label: string,
  depth: number,
  content: TreeContent,
): Generator<Row> {
  const id = fieldId(topic.name, []);
  const expanded = content.workspace.expanded.has(id);
  const selected = content.workspace.selectedTopic === topic.name;
  const problem = content.problems.get(topic.name);
  yield { kind: "topic", id, depth, label, topic, problem, expanded, selected };
  if (!expanded) return;

  const shape = content.shapes.get(topic.name);
  const root = { topic: topic.name, path: [], value: shape?.newest, depth };
  if (!shape) yield note(root, "Loading…");
  else if (shape.fields.length === 0) yield note(root, shape.error ?? problem ?? "No fields");
  else yield* memberRows(shape.fields, root, content);
}

/** The lines of the tree, from top to bottom, leaving out what is closed. */
export function* treeRows(nodes: TopicNode[], content: TreeContent, depth = 0): Generator<Row> {
  for (const node of nodes) {
    if (node.kind === "topic") {
      yield* topicRows(node.topic, node.label, depth, content);
      continue;
    }
    const { label, prefix, topicCount } = node;
    const expanded = content.isGroupOpen(prefix);
    yield { kind: "group", id: `group ${prefix}`, depth, label, prefix, topicCount, expanded };
    if (expanded) yield* treeRows(node.children, content, depth + 1);
  }
}
