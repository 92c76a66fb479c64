import { Component, type ReactNode } from "react";
import { Splash } from "./Splash";

/** Without this, React answers an error with a blank page. */
export class CrashGuard extends Component<{ children: ReactNode }, { crashed: boolean }> {
  override state = { crashed: false };

  static getDerivedStateFromError(): { crashed: boolean } {
    return { crashed: true };
  }

  override render(): ReactNode {
    if (!this.state.crashed) return this.props.children;
    return (
      <Splash title="Something went wrong in the editor">
        <button type="button" className="button primary" onClick={() => location.reload()}>
          Reload
        </button>
      </Splash>
    );
  }
}
