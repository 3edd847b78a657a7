import { Fragment, useRef } from "react";
import { IconButton } from "../ui/IconButton";
import { type Shortcut, useShortcuts } from "../ui/shortcuts";

const KEY_NAMES: Record<string, string> = { " ": "Space", ArrowLeft: "←", ArrowRight: "→" };

const GESTURES = [
  ["Click a plot, drag the timeline", "Set the cursor"],
  ["Drag across a plot, scroll", "Zoom"],
  ["Scroll sideways", "Pan"],
  ["Double-click a plot", "Show all time, live"],
  ["Click a field", "Plot it, or remove it"],
  ["Drag a field", "Add it to any plot"],
  ["Drag a tab", "Move or split a panel"],
];

function keyName(key: string): string {
  return KEY_NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key);
}

/** Makes `shortcuts` work, and lists them on a sheet. */
export function Help({ shortcuts }: { shortcuts: Shortcut[] }) {
  const sheet = useRef<HTMLDialogElement>(null);
  const show = () => sheet.current?.showModal();
  const all = [...shortcuts, { keys: ["?"], description: "Show this sheet", run: show }];
  useShortcuts(all);

  return (
    <>
      <IconButton icon="help" label="Shortcuts" onClick={show} />
      <dialog ref={sheet} className="sheet help" aria-label="Shortcuts" closedby="any">
        <div className="help-head">
          <h2 className="spacer">Shortcuts</h2>
          <IconButton icon="close" label="Close" onClick={() => sheet.current?.close()} />
        </div>
        <dl>
          {all.map(({ keys, description }) => (
            <Fragment key={description}>
              <dt>
                {keys.map((key) => (
                  <kbd key={key}>{keyName(key)}</kbd>
                ))}
              </dt>
              <dd>{description}</dd>
            </Fragment>
          ))}
        </dl>
        <dl>
          {GESTURES.map(([gesture, description]) => (
            <Fragment key={gesture}>
              <dt className="soft">{gesture}</dt>
              <dd>{description}</dd>
            </Fragment>
          ))}
        </dl>
      </dialog>
    </>
  );
}
