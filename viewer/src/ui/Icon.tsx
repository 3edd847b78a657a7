const PATHS = {
  chevron: "M6 4l4 4-4 4",
  close: "M4.5 4.5l7 7m0-7l-7 7",
  expand: "M9.5 3H13v3.5m0-3.5L9.5 6.5m-3 6.5H3V9.5M3 13l3.5-3.5",
  fit: "M2.5 3.5v9m11-9v9M5 8h6M6.5 6.5L5 8l1.5 1.5m3-3L11 8 9.5 9.5",
  image: "M2.5 3h11v10h-11zm0 8.5L6 8l3 3 1.5-1.5 3 3m-3-6.6v.1",
  layout: "M2.5 3h11v10h-11zM7 3v10m0-5h6.5",
  message:
    "M6 2.5c-3 0 0 5.5-3.5 5.5C6 8 3 13.5 6 13.5m4-11c3 0 0 5.5 3.5 5.5C10 8 13 13.5 10 13.5",
  minus: "M3.5 8h9",
  play: "M5 3.5v9L12.5 8z",
  plot: "M1.5 9h2.5l2-5.5 3.5 9 2-4.5h3",
  plus: "M3.5 8h9M8 3.5v9",
  search: "M7 2.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9zm3.3 7.8l3.2 3.2",
  shrink: "M13 6.5H9.5V3m0 3.5L13 3M3 9.5h3.5V13m0-3.5L3 13",
  table: "M2.5 3.5h11v9h-11zm0 3h11m-7 0v6",
  tensor: "M2.5 5.5h8v8h-8zm0 4h8m-4-4v8m-1-11h8v8",
  warning: "M8 2.5l6 10.5H2zm0 4v3m0 1.7v.1",
};

export type IconName = keyof typeof PATHS;

/** Decorative: whatever holds an icon gives it a name. */
export function Icon({ name }: { name: IconName }) {
  return (
    <svg className={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
