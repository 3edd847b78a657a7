import type { Server } from "../state/useServer";
import { Notice } from "../ui/Notice";

/** Says why there is no topic to look at. */
export function NothingToShow({ server: { state, unreachable } }: { server: Server }) {
  if (unreachable) {
    return (
      <Notice icon="warning" title="The server is unreachable">
        Start <code>tailrace view</code> again on the same port, and this page carries on.
      </Notice>
    );
  }
  if (!state) return null;
  const failed = state.sources.find((source) => source.state === "failed");
  if (failed) {
    const problem = state.problems.find(({ subject }) => subject === failed.path);
    return (
      <Notice icon="warning" title={`Cannot read ${failed.path}`}>
        {(problem ?? state.problems[0])?.message}
      </Notice>
    );
  }
  if (state.sources.some((source) => source.state === "following")) {
    return (
      <Notice icon="plot" title="Waiting for data">
        Topics appear here as soon as they are written.
      </Notice>
    );
  }
  if (state.sources.length === 0) {
    return (
      <Notice icon="plot" title="There is nothing to show">
        No source was given, and the project has no metrics view.
      </Notice>
    );
  }
  return (
    <Notice icon="plot" title="This recording is empty">
      It holds no topics.
    </Notice>
  );
}
