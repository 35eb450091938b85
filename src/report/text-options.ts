import type picocolors from "picocolors";

export interface Terminal {
  readonly hasColour: boolean;
  readonly width: number;
}

export interface TextOptions extends Terminal {
  /** Otherwise only the first few steps are listed. */
  readonly showsWholePlan?: boolean;
}

export type Palette = ReturnType<typeof picocolors.createColors>;
