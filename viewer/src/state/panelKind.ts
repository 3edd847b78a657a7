import type { ComponentType, ReactNode } from "react";
import type { GenericSchema } from "valibot";
import type { Field, FieldPath, Recording, ServerState, Topic } from "../api/types";
import type { TimeChoice, TimeView } from "./timeView";

/** What the topic tree points at in a recording. */
export interface Selection {
  topic: Topic | undefined;
  /** Those of the topic's fields that are ticked. */
  plotted: FieldPath[];
}

export interface PanelProps<Settings> {
  settings: Settings;
  onSettings: (settings: Settings) => void;
  /** The panel's own. The panel starts afresh when it is given another. */
  recording: Recording;
  selection: Selection;
  /** Shared by all panels. Left out while no data has a time. */
  view: TimeView | undefined;
  onTime: (time: TimeChoice) => void;
  server: ServerState;
  /** Whether the data may still grow. */
  following: boolean;
}

/**
 * A part of the automatic layout: the `stage` is the largest, `pictures` are about square, and the
 * `strip` is low and wide, beside the plot.
 */
export type Place = "stage" | "pictures" | "strip";

/** A kind of panel. Each is listed in `app/registry.ts`. */
export interface PanelKind<Settings = unknown> {
  /** Names the kind in layout files, so it never changes. */
  id: string;
  title: string;
  /** A few words for the menu. */
  description: string;
  icon: ReactNode;
  /**
   * Checks settings from a layout file, which are plain JSON. It must take `{}`, which gives a new
   * panel its settings, and whatever an earlier release wrote.
   */
  settings: GenericSchema<unknown, Settings>;
  /** What the tab says after the title, such as a topic's name. */
  subject?: (settings: Settings) => string | undefined;
  /** Left out by a kind that is not about a topic. */
  topics?: {
    suits: (topic: Topic) => boolean;
    /** `fields` is empty when the page lays itself out. */
    settingsFor: (topic: Topic, fields: Field[]) => Settings;
    /** For how many suitable topics, at most, the page opens a panel by itself. By default, none. */
    automatic?: number;
    /** Where those panels go. By default, among the pictures. */
    place?: Place;
    /** Whether a panel with default settings shows all suitable topics, so that one is enough. */
    gathers?: boolean;
    /** Which suitable topics the automatic plot may take numbers from all the same. */
    plottable?: (topic: Topic) => boolean;
  };
  /** By default a panel behind another tab is unmounted, which frees what it holds. */
  staysMounted?: boolean;
  View: ComponentType<PanelProps<Settings>>;
}

/** Forgets the type of the settings. A kind is only ever given those that it made or checked. */
export function definePanel<Settings>(kind: PanelKind<Settings>): PanelKind {
  return kind as unknown as PanelKind;
}
