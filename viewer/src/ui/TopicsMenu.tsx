import "./TopicsMenu.css";
import { countOf, formatCount } from "./format";
import type { IconName } from "./Icon";
import { Menu } from "./Menu";

interface Props {
  icon: IconName;
  /** Those that can be ticked. */
  offered: readonly { name: string; count: number }[];
  /** Those that are shown while the user has not chosen. */
  usual: readonly string[];
  /** Left out for the usual ones, also those that appear later. */
  chosen: string[] | undefined;
  onChoose: (names: string[] | undefined) => void;
}

/** A choice of any number of topics. */
export function TopicsMenu({ icon, offered, usual, chosen, onChoose }: Props) {
  const ticked = offered.map(({ name }) => name).filter((name) => (chosen ?? usual).includes(name));

  function toggle(name: string) {
    const before = chosen ?? usual;
    const next = before.includes(name) ? before.filter((each) => each !== name) : [...before, name];
    const isUsual = next.length === usual.length && usual.every((each) => next.includes(each));
    onChoose(isUsual ? undefined : next);
  }

  return (
    <Menu icon={icon} label={countOf(ticked.length, "topic")}>
      {() =>
        offered.map(({ name, count }) => (
          <label key={name} className="topic-choice">
            <input type="checkbox" checked={ticked.includes(name)} onChange={() => toggle(name)} />
            <span className="clipped spacer">{name}</span>
            <span className="soft">{formatCount(count)}</span>
          </label>
        ))
      }
    </Menu>
  );
}
