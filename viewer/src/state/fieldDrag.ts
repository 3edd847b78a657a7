import * as v from "valibot";
import { SERIES_SOURCE, type SeriesSource } from "./series";

const TYPE = "application/x-tailrace-field";

export function putField(transfer: DataTransfer, source: SeriesSource): void {
  transfer.setData(TYPE, JSON.stringify(source));
  transfer.effectAllowed = "copy";
}

/** Known while the drag is under way, when the field itself cannot be read yet. */
export function carriesField(transfer: DataTransfer): boolean {
  return transfer.types.includes(TYPE);
}

/** `transfer` must carry a field. It may come from another page, so it is checked. */
export function takeField(transfer: DataTransfer): SeriesSource | undefined {
  const read = v.safeParse(
    v.pipe(v.string(), v.parseJson(), SERIES_SOURCE),
    transfer.getData(TYPE),
  );
  return read.success ? read.output : undefined;
}
