import type { ReactNode, Ref } from "react";

interface Props {
  width?: number;
  mode?: string;
  frame?: Ref<HTMLDivElement>;
  children?: ReactNode;
}

/** Holds a frame at the chosen width, and scrolls sideways where that is more than its column. */
export const Stage = ({ width, mode, frame, children }: Props) => (
  <div className="stage" data-mode={mode} tabIndex={width ? 0 : undefined}>
    <div ref={frame} className="frame" style={{ width }}>
      {children}
    </div>
  </div>
);
