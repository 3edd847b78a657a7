import { useId } from "react";
import type { Problem } from "../../api/types";
import { countOf, formatCount } from "../../ui/format";
import { Icon } from "../../ui/Icon";

const PROBLEMS_LISTED = 100;

/** A count of what could not be read, which opens into the list. */
export function Problems({ problems }: { problems: Problem[] }) {
  const listId = useId();
  const unlisted = problems.length - PROBLEMS_LISTED;
  return (
    <>
      <button type="button" className="button problems-button" popoverTarget={listId}>
        <Icon name="warning" />
        {countOf(problems.length, "problem")}
      </button>
      <ul id={listId} className="sheet problems" popover="auto" aria-label="Problems">
        {problems.slice(0, PROBLEMS_LISTED).map(({ subject, message, count }) => (
          <li key={`${subject}\n${message}`}>
            <strong>{subject}</strong>{" "}
            {count > 1 && <span className="tag">{formatCount(count)} times</span>}
            <p className="soft">{message}</p>
          </li>
        ))}
        {unlisted > 0 && <li className="soft">and {formatCount(unlisted)} more</li>}
      </ul>
    </>
  );
}
