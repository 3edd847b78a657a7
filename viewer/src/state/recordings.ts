import type { Recording, ServerState } from "../api/types";

/** How a layout names a recording: by its name, which outlasts a run, unless another has it too. */
export function referenceTo(recording: Recording, all: Recording[]): string {
  const { id, name } = recording;
  const taken = all.some((other) => other.id !== id && (other.name === name || other.id === name));
  return taken ? id : name;
}

export function findRecording(reference: string | undefined, all: Recording[]) {
  return all.find(({ id }) => id === reference) ?? all.find(({ name }) => name === reference);
}

/** The choices of a picker, with names that tell them apart. */
export function recordingOptions(all: Recording[]): { value: string; label: string }[] {
  return all.map((recording) => {
    const { id, name, labels } = recording;
    const detail = [...Object.values(labels), id.slice(0, 8)].join(", ");
    const value = referenceTo(recording, all);
    return { value, label: value === name ? name : `${name} (${detail})` };
  });
}

/** Any recording with times can be asked on these, though its index need not tell of them. */
const BUILT_IN_TIMELINES = ["publish_time", "header_stamp"];

export function hasTimeline({ timelines }: Recording, wanted: string): boolean {
  if (timelines.length > 0 && BUILT_IN_TIMELINES.includes(wanted)) return true;
  return timelines.some(({ name }) => name === wanted);
}

/** Whether the data may still grow. */
export function isFollowing({ sources }: ServerState): boolean {
  return sources.some(({ state }) => state === "following" || state === "dropping");
}
