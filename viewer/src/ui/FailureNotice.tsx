import { Notice } from "./Notice";

/** Stands in for a picture that could not be had. `gone` says that its data was collected. */
export function FailureNotice({ error, gone }: { error: string; gone: boolean | undefined }) {
  return (
    <Notice icon="warning" title={gone ? "This data is gone" : "This cannot be shown"}>
      {gone ? "Only later times are still held." : <span role="alert">{error}</span>}
    </Notice>
  );
}
