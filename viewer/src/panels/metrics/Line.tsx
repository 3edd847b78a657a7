export interface Spot {
  x: number;
  y: number;
}

interface Props {
  className: string;
  /** A null breaks the line. */
  spots: (Spot | null)[];
  /** Whether the grain at this index is only partly in the range. */
  isPartial: (index: number) => boolean;
  /** The height down to which the line is shaded, if it is. */
  floor?: number;
}

function runsOf(spots: (Spot | null)[]): Spot[][] {
  const runs: Spot[][] = [];
  spots.forEach((spot, index) => {
    if (!spot) return;
    if (spots[index - 1]) runs.at(-1)?.push(spot);
    else runs.push([spot]);
  });
  return runs;
}

function pathOf(run: Spot[]): string {
  return `M${run.map(({ x, y }) => `${x.toFixed(1)},${y.toFixed(1)}`).join("L")}`;
}

/** Dashes the way to a partial grain, where a count dips for no reason of the robot's. */
export function Line({ className, spots, isPartial, floor }: Props) {
  const runs = runsOf(spots);
  const complete = runsOf(spots.map((spot, index) => (isPartial(index) ? null : spot)));
  const alone = runs.filter((run) => run.length === 1);
  const shade = (run: Spot[]) => `${pathOf(run)}V${floor}H${run[0]?.x.toFixed(1)}Z`;
  return (
    <g className={className}>
      {floor !== undefined && <path className="shade" d={runs.map(shade).join("")} />}
      <path className="dashed" d={runs.map(pathOf).join("")} />
      <path className="solid" d={complete.map(pathOf).join("")} />
      <path className="dots" d={alone.map((run) => `${pathOf(run)}h0`).join("")} />
    </g>
  );
}
