import type { Field, FieldPath, Struct, Value } from "../api/types";

export interface Leaf {
  path: FieldPath;
  field: Field;
}

/** Members that say when a message was made, not what it measured. */
const BOOKKEEPING = /^(header|seq|(.*_)?(time)?stamp(_.*)?|log_time|publish_time)$/i;

export function isPlottable(field: Field): boolean {
  return field.kind === "number" || isState(field);
}

/** Whether a plot shows it as bands, and not as a line. */
export function isState(field: Field): boolean {
  return field.kind === "boolean" || field.kind === "string";
}

function isStruct(value: Value | undefined): value is Struct {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The member or element of `value` at one step of a path. */
export function childValue(value: Value | undefined, step: string | number): Value | undefined {
  if (typeof step === "number") return Array.isArray(value) ? value[step] : undefined;
  return isStruct(value) && Object.hasOwn(value, step) ? value[step] : undefined;
}

/** The scalars that a message measures, in order. A list is represented by its first element. */
export function measuredLeaves(fields: Field[]): Leaf[] {
  const visit = (field: Field, path: FieldPath): Leaf[] => {
    if (field.kind === "list") return field.children.flatMap((item) => visit(item, [...path, 0]));
    if (field.kind === "struct") return visitMembers(field.children, path);
    return [{ path, field }];
  };
  const visitMembers = (members: Field[], path: FieldPath): Leaf[] =>
    members
      .filter((member) => !BOOKKEEPING.test(member.name))
      .flatMap((member) => visit(member, [...path, member.name]));
  return visitMembers(fields, []);
}

export function isOutsideLists(path: FieldPath): path is readonly string[] {
  return path.every((step) => typeof step === "string");
}

/** Such as `pose.points[3].x`. */
export function formatPath(path: FieldPath): string {
  return path
    .map((step, index) => (typeof step === "number" ? `[${step}]` : index ? `.${step}` : step))
    .join("");
}

/** Identifies a field among all topics. The empty path stands for the topic itself. */
export function fieldId(topic: string, path: FieldPath): string {
  return JSON.stringify([topic, ...path]);
}
