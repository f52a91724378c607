// The look of a node, as SVG paths within a radius of 10, for both the canvas and the document.
// The shape says what it is. The fill, the outline and the sign each say how it is covered.

import type { CoverageState, GraphNode } from "../api/types";

/** Each kind's outline, and the left half of it. */
export const SHAPES: Record<GraphNode["kind"], { whole: string; half: string }> = {
  method: { whole: "M0-9A9 9 0 0 0 0 9A9 9 0 0 0 0-9Z", half: "M0-9A9 9 0 0 0 0 9Z" },
  class: {
    whole: "M-5-8.5H5Q8.5-8.5 8.5-5V5Q8.5 8.5 5 8.5H-5Q-8.5 8.5-8.5 5V-5Q-8.5-8.5-5-8.5Z",
    half: "M0-8.5V8.5H-5Q-8.5 8.5-8.5 5V-5Q-8.5-8.5-5-8.5Z",
  },
  interface: { whole: "M0-10L10 0L0 10L-10 0Z", half: "M0-10V10L-10 0Z" },
  bundle: { whole: "M-5-8.5H5L10 0L5 8.5H-5L-10 0Z", half: "M0-8.5V8.5H-5L-10 0L-5-8.5Z" },
};

export interface Look {
  /** The name of a CSS variable. */
  colour: string;
  fill: "whole" | "half" | "tint" | "none";
  dashed?: boolean;
  sign?: string;
}

const LOOKS: Record<CoverageState, Look> = {
  covered: { colour: "--green", fill: "whole", sign: "M-4 .3L-1.2 3.2L4.2-3" },
  partial: { colour: "--yellow", fill: "half" },
  uncovered: { colour: "--red", fill: "tint", sign: "M-3.2-3.2L3.2 3.2M3.2-3.2L-3.2 3.2" },
  stale: { colour: "--violet", fill: "tint", dashed: true, sign: "M0-4.2V.5M0 4V4.2" },
  filtered: { colour: "--grey", fill: "tint", sign: "M-4 0H4" },
  no_code: { colour: "--grey", fill: "none", dashed: true },
  no_data: { colour: "--grey", fill: "none" },
};

const BUNDLE: Look = { colour: "--accent", fill: "tint", sign: "M-4 0H4M0-4V4" };

export const lookOf = (kind: GraphNode["kind"], state: CoverageState) =>
  kind === "bundle" ? BUNDLE : LOOKS[state];

export const TINT = 0.18;
export const DASHES = [3.6, 3.4];
