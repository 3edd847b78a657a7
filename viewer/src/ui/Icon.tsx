const PATHS = {
  bars: "M3 13.5v-5m3.3 5V3m3.4 10.5v-7m3.3 7V10",
  chevron: "M6 4l4 4-4 4",
  close: "M4.5 4.5l7 7m0-7l-7 7",
  cube: "M8 1.8l5.5 3v6.4l-5.5 3-5.5-3V4.8zm-5.5 3L8 8l5.5-3.2M8 8v6.2",
  download: "M8 2.5v8M5 7.5l3 3 3-3M3 13.5h10",
  expand: "M9.5 3H13v3.5m0-3.5L9.5 6.5m-3 6.5H3V9.5M3 13l3.5-3.5",
  fit: "M2.5 3.5v9m11-9v9M5 8h6M6.5 6.5L5 8l1.5 1.5m3-3L11 8 9.5 9.5",
  help: "M8 1.8a6.2 6.2 0 100 12.4A6.2 6.2 0 008 1.8zM6.2 6.4C6.3 4 9.9 4.1 9.8 6.3 9.7 7.6 8 7.6 8 9m0 2.2v.1",
  image: "M2.5 3h11v10h-11zm0 8.5L6 8l3 3 1.5-1.5 3 3m-3-6.6v.1",
  layers: "M8 2.5l6 3-6 3-6-3zM2 8.2l6 3 6-3M2 10.9l6 3 6-3",
  layout: "M2.5 3h11v10h-11zM7 3v10m0-5h6.5",
  log: "M2.5 4h1.5m2.5 0h7m-11 4h1.5m2.5 0h5m-9 4h1.5m2.5 0h6",
  memory: "M4 4h8v8H4zm2.5-2v2m3-2v2m-3 8v2m3-2v2M2 6.5h2m-2 3h2m8-3h2m-2 3h2",
  message:
    "M6 2.5c-3 0 0 5.5-3.5 5.5C6 8 3 13.5 6 13.5m4-11c3 0 0 5.5 3.5 5.5C10 8 13 13.5 10 13.5",
  minus: "M3.5 8h9",
  moon: "M13.2 9.6A5.6 5.6 0 016.4 2.8a5.6 5.6 0 106.8 6.8z",
  next: "M4 4v8l6-4zm8 0v8",
  pause: "M5.5 3.5v9m5-9v9",
  play: "M5 3.5v9L12.5 8z",
  plot: "M1.5 9h2.5l2-5.5 3.5 9 2-4.5h3",
  plus: "M3.5 8h9M8 3.5v9",
  previous: "M12 4v8L6 8zM4 4v8",
  refresh: "M13 8a5 5 0 11-1.7-3.8L13 5.8m0-3.3v3.3H9.7",
  screen: "M2.5 3h11v7.5h-11zM8 10.5V13m-2.5 0h5",
  search: "M7 2.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9zm3.3 7.8l3.2 3.2",
  shrink: "M13 6.5H9.5V3m0 3.5L13 3M3 9.5h3.5V13m0-3.5L3 13",
  sidebar: "M2.5 3h11v10h-11zm3.5 0v10",
  sun: "M8 5.5a2.5 2.5 0 100 5 2.5 2.5 0 000-5zM8 1.5v1m0 11v1M1.5 8h1m11 0h1M3.4 3.4l.7.7m7.8 7.8l.7.7m0-9.2l-.7.7m-7.8 7.8l-.7.7",
  table: "M2.5 3.5h11v9h-11zm0 3h11m-7 0v6",
  tensor: "M2.5 5.5h8v8h-8zm0 4h8m-4-4v8m-1-11h8v8",
  track:
    "M8 14S3.5 9.8 3.5 6.5a4.5 4.5 0 019 0C12.5 9.8 8 14 8 14zm0-9a1.5 1.5 0 100 3 1.5 1.5 0 000-3z",
  upload: "M8 10.5v-8M5 5.5l3-3 3 3M3 13.5h10",
  warning: "M8 2.5l6 10.5H2zm0 4v3m0 1.7v.1",
};

export type IconName = keyof typeof PATHS;

/** Decorative: whatever holds an icon gives it a name. */
export function Icon({ name }: { name: IconName }) {
  return (
    <svg className="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
