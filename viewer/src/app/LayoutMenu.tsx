import { useRef, useState } from "react";
import { type Setup, writeSetup } from "../state/layoutFile";
import { linkTo } from "../state/layoutLink";
import { download } from "../ui/download";
import { Icon } from "../ui/Icon";
import { Menu, MenuItem } from "../ui/Menu";

/** The link is made once, so that it holds still while time moves on. */
function Link({ setup }: { setup: Setup }) {
  const [link] = useState(() => linkTo(writeSetup(setup)));
  const [label, setLabel] = useState("Copy");
  const field = useRef<HTMLInputElement>(null);

  async function copy() {
    field.current?.select();
    try {
      await navigator.clipboard.writeText(link);
      setLabel("Copied");
    } catch {
      // A page from another machine, over plain HTTP, has no clipboard.
      setLabel("Press Ctrl+C");
    }
  }

  return (
    <div className="layout-link">
      <p>
        <strong>Link</strong>{" "}
        <span className="soft">
          to these panels, {setup.time.cursor === undefined ? "live" : "at the cursor"}
        </span>
      </p>
      <input ref={field} className="field" aria-label="Link" readOnly value={link} />
      <button type="button" className="button primary" onClick={() => void copy()}>
        {label}
      </button>
    </div>
  );
}

interface Props {
  setup: Setup;
  /** The stem of a saved file's name. */
  name: string;
  onOpenFile: (file: File) => void;
  onReset: () => void;
}

export function LayoutMenu({ setup, name, onOpenFile, onReset }: Props) {
  const chooser = useRef<HTMLInputElement>(null);
  const items = [
    {
      icon: <Icon name="download" />,
      label: "Save as a file",
      description: "To keep, or to share",
      act: () => download(`${name}.layout.json`, "application/json", `${writeSetup(setup, 2)}\n`),
    },
    {
      icon: <Icon name="upload" />,
      label: "Open a file",
      description: "It replaces this layout",
      act: () => chooser.current?.click(),
    },
    {
      icon: <Icon name="refresh" />,
      label: "Reset",
      description: "Lay out panels for what is there",
      act: onReset,
    },
  ];
  return (
    <>
      <Menu icon="layout" label="Layout">
        {(close) => (
          <>
            <Link setup={setup} />
            {items.map(({ act, ...item }) => (
              <MenuItem
                key={item.label}
                {...item}
                onClick={() => {
                  close();
                  act();
                }}
              />
            ))}
          </>
        )}
      </Menu>
      <input
        ref={chooser}
        type="file"
        accept=".json,application/json"
        hidden
        onChange={({ target }) => {
          const file = target.files?.[0];
          if (file) onOpenFile(file);
          // Otherwise the same file, once mended, could not be chosen again.
          target.value = "";
        }}
      />
    </>
  );
}
