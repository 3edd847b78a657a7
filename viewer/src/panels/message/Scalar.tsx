import { useState } from "react";
import type { Field } from "../../api/types";
import { countOf, formatCount, truncate } from "../../ui/format";

const FIRST_CHARACTERS = 240;
const MORE_CHARACTERS = 4000;
/** A multiple of three, so that it ends with a group of base64. */
const BYTES_SHOWN = 24;

function Text({ text }: { text: string }) {
  const [limit, setLimit] = useState(FIRST_CHARACTERS);
  return (
    <>
      <span className="value-string">"{truncate(text, limit)}"</span>{" "}
      {text.length > limit && (
        <button type="button" className="link" onClick={() => setLimit(limit + MORE_CHARACTERS)}>
          Show more ({formatCount(text.length - limit)} left)
        </button>
      )}
    </>
  );
}

/** A blob's size and its first bytes. */
export function Bytes({ base64 }: { base64: string }) {
  const padding = base64.endsWith("==") ? 2 : Number(base64.endsWith("="));
  const size = Math.floor(((base64.length - padding) * 3) / 4);
  const head = Array.from(atob(base64.slice(0, (BYTES_SHOWN / 3) * 4)), (byte) =>
    byte.charCodeAt(0).toString(16).padStart(2, "0"),
  );
  return (
    <>
      {countOf(size, "byte")}{" "}
      <span className="soft">
        {head.join(" ")}
        {size > BYTES_SHOWN && " …"}
      </span>
    </>
  );
}

interface Props {
  value: null | boolean | number | bigint | string;
  /** Tells text from the blobs and the non-finite numbers that also travel as strings. */
  kind: Field["kind"] | undefined;
}

export function Scalar({ value, kind }: Props) {
  if (value === null) return <span className="soft">null</span>;
  if (typeof value !== "string" || kind === "number") {
    return <span className="value-number">{String(value)}</span>;
  }
  return kind === "bytes" ? <Bytes base64={value} /> : <Text text={value} />;
}
