import { memo, useLayoutEffect, useRef } from "react";
import type { Series } from "../../state/series";
import { useCanvasTheme } from "../../ui/theme";
import { Chart } from "./Chart";
import type { Frame } from "./frame";

interface Props {
  series: Series[];
  frame: Frame;
  /** What the picture shows, for those who cannot see it. */
  description: string;
}

export const ChartCanvas = memo(function ChartCanvas({ series, frame, description }: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const chart = useRef<Chart>(undefined);
  const theme = useCanvasTheme();

  useLayoutEffect(() => {
    if (!parent.current) return undefined;
    const created = new Chart(parent.current, series, theme);
    chart.current = created;
    return () => created.destroy();
  }, [series, theme]);
  useLayoutEffect(() => chart.current?.draw(frame));

  return <div ref={parent} className="chart" role="img" aria-label={description} />;
});
