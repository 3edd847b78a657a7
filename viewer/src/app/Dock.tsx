import "dockview-react/dist/styles/dockview.css";
import "./dock.css";
import { type DockviewApi, DockviewReact, type DockviewTheme } from "dockview-react";
import { type Ref, useEffect, useEffectEvent, useRef, useState } from "react";
import { type Area, panelsOf } from "../state/layout";
import { Notice } from "../ui/Notice";
import { arrangementOf, fromDock, PANEL_COMPONENT, toDock } from "./dockFormat";
import { PanelHost } from "./PanelHost";
import { PanelTab, TabActions } from "./PanelTab";

const THEME: DockviewTheme = {
  name: "tailrace",
  className: "dock-theme",
  gap: 6,
  dndPanelOverlay: "group",
  dndTabIndicator: "line",
};
const COMPONENTS = { [PANEL_COMPONENT]: PanelHost };

function NoPanels() {
  return (
    <div className="panel no-panels">
      <Notice icon="layout" title="No panel is open">
        Use <b>Add panel</b>, or select a topic and open it in one.
      </Notice>
    </div>
  );
}

interface Props {
  ref: Ref<HTMLDivElement>;
  layout: Area;
  /** The user moved, resized or closed a panel, or brought one to the front. */
  onArrange: (layout: Area) => void;
  onFocus: (panel: string) => void;
}

/** Keeps the docking library and `layout` in step, whichever of them changes. */
export function Dock({ ref, layout, onArrange, onFocus }: Props) {
  const [dock, setDock] = useState<DockviewApi>();
  const shown = useRef<string>(undefined);
  const loading = useRef(false);
  // Sizes also change with the window, which is no choice of the user's.
  const sashMoved = useRef(false);

  useEffect(() => {
    const arrangement = arrangementOf(layout, "with sizes");
    if (!dock || arrangement === shown.current) return;
    shown.current = arrangement;
    loading.current = true;
    if (panelsOf(layout).length === 0) dock.clear();
    else dock.fromJSON(toDock(layout, dock.width, dock.height), { reuseExistingPanels: true });
    loading.current = false;
  }, [dock, layout]);

  const report = useEffectEvent((api: DockviewApi) => {
    const behind = arrangementOf(layout, "with sizes") !== shown.current;
    if (behind || api.hasMaximizedGroup()) return;
    const arranged = fromDock(api.toJSON(), panelsOf(layout));
    const sizes = sashMoved.current ? "with sizes" : "without sizes";
    if (arrangementOf(arranged, sizes) === arrangementOf(layout, sizes)) return;
    sashMoved.current = false;
    shown.current = arrangementOf(arranged, "with sizes");
    onArrange(arranged);
  });
  const focus = useEffectEvent((id: string | undefined) => {
    if (id !== undefined && !loading.current) onFocus(id);
  });
  useEffect(() => {
    if (!dock) return undefined;
    const changes = dock.onDidLayoutChange(() => report(dock));
    const focuses = dock.onDidActivePanelChange(() => focus(dock.activePanel?.id));
    return () => {
      changes.dispose();
      focuses.dispose();
    };
  }, [dock]);

  return (
    <div
      ref={ref}
      className="dock"
      onPointerDownCapture={({ target }) => {
        sashMoved.current = target instanceof Element && target.closest(".dv-sash") !== null;
      }}
    >
      <DockviewReact
        theme={THEME}
        components={COMPONENTS}
        defaultTabComponent={PanelTab}
        rightHeaderActionsComponent={TabActions}
        watermarkComponent={NoPanels}
        disableFloatingGroups
        announcements={false}
        onReady={({ api }) => setDock(api)}
      />
    </div>
  );
}
