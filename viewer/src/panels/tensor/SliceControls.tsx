import type { SliceChoice, Tensor } from "../../api/media";
import { IndexSlider } from "../../ui/IndexSlider";
import { dimensionName, fitChoice, withDimension } from "./slicing";

interface Props {
  tensor: Tensor;
  choice: SliceChoice;
  onChange: (choice: SliceChoice) => void;
}

/** Picks the two dimensions that are shown, and an index in each of the others. */
export function SliceControls({ tensor, choice, onChange }: Props) {
  const { dimensions, indices } = fitChoice(choice, tensor.shape);
  if (!dimensions || !indices) return null;
  const all = [...tensor.shape.keys()];

  const picker = (label: string, axis: 0 | 1) => (
    <label>
      <span className="soft">{label}</span>{" "}
      <select
        aria-label={label}
        value={dimensions[axis]}
        onChange={({ target }) =>
          onChange({ indices, dimensions: withDimension(dimensions, axis, target.selectedIndex) })
        }
      >
        {all.map((dimension) => (
          <option key={dimension} value={dimension}>
            {dimensionName(tensor, dimension)}
          </option>
        ))}
      </select>
    </label>
  );

  return (
    <>
      {picker("Rows", 0)}
      {picker("Columns", 1)}
      {all
        .filter((dimension) => !dimensions.includes(dimension))
        .map((dimension) => (
          <IndexSlider
            key={dimension}
            name={dimensionName(tensor, dimension)}
            index={indices[dimension] ?? 0}
            count={tensor.shape[dimension] ?? 0}
            onChange={(index) => onChange({ dimensions, indices: indices.with(dimension, index) })}
          />
        ))}
    </>
  );
}
