import { type DragEvent, type ReactNode, useState } from "react";
import { carriesField, takeField } from "../../state/fieldDrag";
import type { SeriesSource } from "../../state/series";

interface Props {
  onDrop: (source: SeriesSource) => void;
  children: ReactNode;
}

/** Takes fields that are dragged from the tree. */
export function FieldTarget({ onDrop, children }: Props) {
  const [offered, setOffered] = useState(false);

  function offer(event: DragEvent) {
    if (!carriesField(event.dataTransfer)) return;
    event.preventDefault();
    setOffered(true);
  }

  function drop(event: DragEvent) {
    setOffered(false);
    const source = takeField(event.dataTransfer);
    if (!source) return;
    event.preventDefault();
    onDrop(source);
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: Enter on a field in the tree does the same.
    <div
      className={offered ? "panel-content plot offered" : "panel-content plot"}
      onDragEnter={offer}
      onDragOver={offer}
      onDragLeave={() => setOffered(false)}
      onDrop={drop}
    >
      {children}
    </div>
  );
}
