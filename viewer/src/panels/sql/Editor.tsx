import { type KeyboardEvent, useId, useLayoutEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { Recording } from "../../api/types";
import { type Completion, complete } from "./completion";
import { useColumns } from "./useColumns";

interface ListProps {
  id: string;
  /** Its font is monospaced and its lines do not wrap, so a place in its text is simple to find. */
  editor: HTMLTextAreaElement;
  offers: Completion[];
  active: number;
  onAccept: (offer: Completion) => void;
}

/** In the top layer, since a low panel has no room for it. */
function Offers({ id, editor, offers, active, onAccept }: ListProps) {
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => list.current?.showPopover(), []);
  const lines = editor.value.slice(0, offers[0]?.from).split("\n");
  const box = editor.getBoundingClientRect();
  const { lineHeight, paddingTop } = getComputedStyle(editor);
  const line = Number.parseFloat(lineHeight);
  const below = box.top + Number.parseFloat(paddingTop) + lines.length * line - editor.scrollTop;
  const fitsBelow = below + (offers.length + 1) * line < innerHeight;
  const style = {
    left: `calc(${box.left - editor.scrollLeft}px + ${lines.at(-1)?.length}ch)`,
    ...(fitsBelow ? { top: below } : { bottom: innerHeight - below + line }),
  };
  return (
    <div
      ref={list}
      id={id}
      className="sheet offers"
      popover="manual"
      role="listbox"
      aria-label="Completions"
      style={style}
    >
      {offers.map((offer, index) => (
        <div
          key={offer.text}
          id={`${id}-${index}`}
          role="option"
          tabIndex={-1}
          aria-selected={index === active}
          onMouseDown={(event) => {
            // The editor keeps the focus.
            event.preventDefault();
            onAccept(offer);
          }}
        >
          <span className="clipped">{offer.text}</span>{" "}
          <small className="soft clipped">{offer.detail}</small>
        </div>
      ))}
    </div>
  );
}

interface Props {
  sql: string;
  recordings: Recording[];
  onChange: (sql: string) => void;
  onRun: () => void;
}

/** A query's text, which completes the names of topics and fields as they are typed. */
export function Editor({ sql, recordings, onChange, onRun }: Props) {
  const id = useId();
  const editor = useRef<HTMLTextAreaElement>(null);
  const [focused, setFocused] = useState(false);
  const [typing, setTyping] = useState<{ caret: number; active: number }>();
  const columns = useColumns(focused ? sql : "", recordings);
  const topics = recordings.flatMap((recording) => recording.topics);
  const offers = typing ? complete(sql, typing.caret, topics, columns) : [];
  const active = Math.min(typing?.active ?? 0, offers.length - 1);

  function accept({ text, from, to }: Completion) {
    setTyping(undefined);
    flushSync(() => onChange(sql.slice(0, from) + text + sql.slice(to)));
    editor.current?.setSelectionRange(from + text.length, from + text.length);
  }

  function onKeyDown(event: KeyboardEvent) {
    const { key } = event;
    const offer = offers[active];
    if (event.nativeEvent.isComposing) return;
    if (key === "Enter" && (event.ctrlKey || event.metaKey)) {
      setTyping(undefined);
      onRun();
    } else if (offer && (key === "Enter" || key === "Tab") && !event.shiftKey) {
      accept(offer);
    } else if (offer && typing && (key === "ArrowDown" || key === "ArrowUp")) {
      const moved = active + (key === "ArrowDown" ? 1 : offers.length - 1);
      setTyping({ ...typing, active: moved % offers.length });
    } else {
      if (/^(Escape|Arrow|Home|End|Page)/.test(key)) setTyping(undefined);
      return;
    }
    event.preventDefault();
  }

  const open = offers.length > 0;
  return (
    <>
      <textarea
        ref={editor}
        aria-label="SQL query"
        aria-autocomplete="list"
        aria-controls={open ? id : undefined}
        aria-activedescendant={open ? `${id}-${active}` : undefined}
        spellCheck={false}
        autoCapitalize="off"
        wrap="off"
        value={sql}
        onChange={({ target }) => {
          onChange(target.value);
          setTyping({ caret: target.selectionEnd, active: 0 });
        }}
        onKeyDown={onKeyDown}
        onPointerDown={() => setTyping(undefined)}
        onFocus={() => setFocused(true)}
        onBlur={() => {
          setFocused(false);
          setTyping(undefined);
        }}
      />
      {open && editor.current && (
        <Offers id={id} editor={editor.current} offers={offers} active={active} onAccept={accept} />
      )}
    </>
  );
}
