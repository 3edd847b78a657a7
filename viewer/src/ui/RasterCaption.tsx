interface Props {
  /** What is shown, such as its size and its type. Empty ones are left out. */
  facts: string[];
  age: string | undefined;
}

export function RasterCaption({ facts, age }: Props) {
  const text = facts.filter(Boolean).join(" · ");
  return (
    <p className="raster-caption">
      <span className="soft clipped" title={text}>
        {text}
      </span>
      <span className="spacer" />
      {age && <span className="tag">{age}</span>}
    </p>
  );
}
