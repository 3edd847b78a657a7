import { Icon, type IconName } from "./Icon";

interface Props<Value> {
  label: string;
  value: Value;
  options: readonly { value: Value; icon: IconName; label: string }[];
  onChange: (value: Value) => void;
}

/** A choice among a few icons. */
export function Segments<Value extends string>({ label, value, options, onChange }: Props<Value>) {
  return (
    <fieldset className="segments" aria-label={label}>
      {options.map((option) => (
        <button
          key={option.value}
          type="button"
          aria-label={option.label}
          title={option.label}
          aria-pressed={option.value === value}
          onClick={() => onChange(option.value)}
        >
          <Icon name={option.icon} />
        </button>
      ))}
    </fieldset>
  );
}
