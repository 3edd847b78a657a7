interface Props {
  name: string;
  index: number;
  count: number;
  onChange: (index: number) => void;
}

/** Picks one of `count` things, counted from zero. */
export function IndexSlider({ name, index, count, onChange }: Props) {
  const last = String(count - 1);
  return (
    <label className="index-slider">
      <span className="soft clipped">{name}</span>
      <input
        type="range"
        aria-label={name}
        max={last}
        value={index}
        disabled={count < 2}
        onChange={(event) => onChange(event.target.valueAsNumber)}
      />
      <span style={{ minWidth: `${2 * last.length + 2}ch` }}>
        {index} <span className="soft">/ {last}</span>
      </span>
    </label>
  );
}
