import { Component, type ReactNode } from "react";
import { Notice } from "./Notice";

/** Keeps a panel that fails to render from taking the page down. */
export class FailureBoundary extends Component<{ children: ReactNode }, { failure?: string }> {
  override state: { failure?: string } = {};

  static getDerivedStateFromError(error: unknown) {
    return { failure: String(error) };
  }

  override render() {
    if (this.state.failure === undefined) return this.props.children;
    return (
      <div className="panel-content" role="alert">
        <Notice icon="warning" title="This panel failed">
          {this.state.failure}{" "}
          <button
            type="button"
            className="link"
            onClick={() => this.setState({ failure: undefined })}
          >
            Try again
          </button>
        </Notice>
      </div>
    );
  }
}
