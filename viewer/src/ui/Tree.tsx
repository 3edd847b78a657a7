import "./Tree.css";
import {
  type KeyboardEvent,
  type ReactNode,
  useEffect,
  useEffectEvent,
  useId,
  useRef,
  useState,
} from "react";
import { Icon } from "./Icon";
import { useSize } from "./useSize";

const ROW_HEIGHT = 24;
const INDENT = 14;
const SPARE_ROWS = 8;

/** One line of a tree. A row's descendants follow it, each with a greater depth. */
export interface TreeRow {
  id: string;
  depth: number;
  /** Left out for a row that cannot be opened. */
  expanded?: boolean;
  selected?: boolean;
  checked?: boolean;
  /** Fills in what the row carries. Left out for a row that cannot be dragged. */
  onDrag?: (transfer: DataTransfer) => void;
}

interface Props<Row> {
  label: string;
  rows: Row[];
  renderRow: (row: Row) => ReactNode;
  /** A click, Enter or Space. */
  onActivate: (row: Row) => void;
  onExpand: (row: Row, open: boolean) => void;
}

/**
 * A tree that renders only the rows in sight, so that its size does not slow a live page.
 * As rows come and go, focus stays on the tree, which points at its active row.
 */
export function Tree<Row extends TreeRow>(props: Props<Row>) {
  const { label, rows, renderRow, onActivate, onExpand } = props;
  const viewport = useRef<HTMLDivElement>(null);
  const { height } = useSize(viewport);
  const [scrollTop, setScrollTop] = useState(0);
  const [activeId, setActiveId] = useState<string>();
  const idPrefix = useId();
  const active = Math.max(
    0,
    rows.findIndex((row) => row.id === activeId),
  );

  // The page may select a row itself, far down a long tree.
  const selectedId = rows.find((row) => row.selected)?.id;
  const reveal = useEffectEvent((id: string) => {
    const element = viewport.current;
    if (!element) return;
    setActiveId(id);
    const top = rows.findIndex((row) => row.id === id) * ROW_HEIGHT;
    const hidden =
      top + ROW_HEIGHT <= element.scrollTop || top >= element.scrollTop + element.clientHeight;
    if (hidden) element.scrollTop = top - element.clientHeight / 4;
  });
  useEffect(() => {
    if (selectedId !== undefined) reveal(selectedId);
  }, [selectedId]);

  function moveTo(index: number) {
    const row = rows[index];
    if (!row || !viewport.current) return;
    setActiveId(row.id);
    const top = index * ROW_HEIGHT;
    const { scrollTop } = viewport.current;
    viewport.current.scrollTop = Math.min(top, Math.max(scrollTop, top + ROW_HEIGHT - height));
  }

  function onKeyDown(event: KeyboardEvent) {
    const row = rows[active];
    if (!row || event.altKey || event.ctrlKey || event.metaKey) return;
    const parent = () => rows.findLastIndex(({ depth }, at) => at < active && depth < row.depth);
    const page = Math.floor(height / ROW_HEIGHT);
    const commands: Record<string, () => void> = {
      ArrowDown: () => moveTo(active + 1),
      ArrowUp: () => moveTo(active - 1),
      ArrowRight: () => (row.expanded === false ? onExpand(row, true) : moveTo(active + 1)),
      ArrowLeft: () => (row.expanded ? onExpand(row, false) : moveTo(parent())),
      PageDown: () => moveTo(Math.min(rows.length - 1, active + page)),
      PageUp: () => moveTo(Math.max(0, active - page)),
      Home: () => moveTo(0),
      End: () => moveTo(rows.length - 1),
      Enter: () => onActivate(row),
      " ": () => onActivate(row),
    };
    const command = commands[event.key];
    if (!command) return;
    event.preventDefault();
    command();
  }

  const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - SPARE_ROWS);
  const inSight = rows.slice(first, Math.ceil((scrollTop + height) / ROW_HEIGHT) + SPARE_ROWS);
  return (
    <div
      ref={viewport}
      className="tree"
      role="tree"
      tabIndex={0}
      aria-label={label}
      aria-activedescendant={idPrefix + active}
      onKeyDown={onKeyDown}
      onScroll={(event) => setScrollTop(event.currentTarget.scrollTop)}
    >
      <div style={{ height: rows.length * ROW_HEIGHT, paddingTop: first * ROW_HEIGHT }}>
        {inSight.map((row, offset) => (
          // biome-ignore lint/a11y/useFocusableInteractive lint/a11y/useKeyWithClickEvents: the tree holds the focus and takes the keys.
          <div
            key={row.id}
            id={idPrefix + (first + offset)}
            className={first + offset === active ? "tree-row active" : "tree-row"}
            style={{ height: ROW_HEIGHT, paddingLeft: row.depth * INDENT }}
            role="treeitem"
            aria-level={row.depth + 1}
            aria-expanded={row.expanded}
            aria-selected={row.selected}
            aria-checked={row.checked}
            draggable={row.onDrag !== undefined}
            onDragStart={(event) => row.onDrag?.(event.dataTransfer)}
            onClick={({ target }) => {
              setActiveId(row.id);
              const onArrow = target instanceof Element && target.closest(".tree-arrow");
              if (onArrow) onExpand(row, !row.expanded);
              else onActivate(row);
            }}
          >
            {row.expanded !== undefined && (
              <span className="tree-arrow">
                <Icon name="chevron" />
              </span>
            )}
            {renderRow(row)}
          </div>
        ))}
      </div>
    </div>
  );
}
