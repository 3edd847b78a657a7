import { fieldId } from "./fields";
import type { Suggestion } from "./suggestion";

/** Where the user is in one recording's topics. */
export interface Workspace {
  selectedTopic?: string;
  /** The topics and fields that are open in the tree, by `fieldId`. */
  expanded: ReadonlySet<string>;
  suggestion?: Suggestion;
}

export type Action =
  | { type: "selectTopic"; topic: string }
  | { type: "expand"; id: string; open: boolean }
  | { type: "suggestSeries"; suggestion: Suggestion };

export type Dispatch = (action: Action) => void;

export const EMPTY_WORKSPACE: Workspace = { expanded: new Set() };

/** Opens the tree down to a suggestion, which shows how fields get plotted. */
function adopt(workspace: Workspace, suggestion: Suggestion): Workspace {
  const userSelected = workspace.selectedTopic !== workspace.suggestion?.topic;
  if (userSelected) return { ...workspace, suggestion };
  const { topic, sources } = suggestion;
  const ancestors = sources.flatMap(({ path }) =>
    path.map((_, depth) => fieldId(topic, path.slice(0, depth))),
  );
  return { suggestion, selectedTopic: topic, expanded: new Set(ancestors) };
}

export function applyAction(workspace: Workspace, action: Action): Workspace {
  switch (action.type) {
    case "selectTopic":
      return { ...workspace, selectedTopic: action.topic };
    case "expand": {
      const expanded = new Set(workspace.expanded);
      if (action.open) expanded.add(action.id);
      else expanded.delete(action.id);
      return { ...workspace, expanded };
    }
    case "suggestSeries":
      return adopt(workspace, action.suggestion);
  }
}
