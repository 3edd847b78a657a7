interface Props {
  label: string;
  /** Left out for none of the options. One that is not among them is shown as missing. */
  value: string | undefined;
  /** What to call the choice of none. Without it, there is no such choice. */
  none?: string;
  options: readonly { value: string; label?: string }[];
  onChange: (value: string | undefined) => void;
}

/** A choice among names that come and go, such as topics. */
export function Picker({ label, value, none, options, onChange }: Props) {
  const index = options.findIndex((option) => option.value === value);
  const missing = value !== undefined && index < 0;
  return (
    <select
      className="picker clipped"
      aria-label={label}
      title={label}
      value={missing ? "missing" : index}
      onChange={(event) => onChange(options[Number(event.target.value)]?.value)}
    >
      {none !== undefined && <option value={-1}>{none}</option>}
      {missing && (
        <option value="missing" disabled>
          {value} (missing)
        </option>
      )}
      {options.map((option, at) => (
        <option key={option.value} value={at}>
          {option.label ?? option.value}
        </option>
      ))}
    </select>
  );
}
