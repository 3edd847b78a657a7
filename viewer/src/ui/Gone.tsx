import { percent } from "./format";

interface Props {
  /** Fractions of the parent's width. What lies outside it is cut off. */
  from: number;
  to: number;
  label: string;
}

/** Hatches a stretch of time whose data is no longer held. */
export function Gone({ from, to, label }: Props) {
  const [left, right] = [Math.max(0, from), Math.min(1, to)];
  if (left > right) return null;
  const style = { left: percent(left), width: percent(right - left) };
  return (
    <div className="gone" style={style} role="img" aria-label={label}>
      <span>Gone</span>
    </div>
  );
}
