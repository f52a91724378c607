// Draws a scene on force-graph's canvas.

import type { EdgeKind } from "../api/types";
import { inherits } from "../api/walk";
import { DASHES, SHAPES, TINT, lookOf } from "../parts/marks";
import { type Arrow, type Band, type Dot, FONTS, type Piece, isMarkedEntry } from "./scene";

type Pen = CanvasRenderingContext2D;

export interface Mood {
  /** The value of one of the theme's CSS variables. */
  colour(name: string): string;
  selected: string;
  hovered: Dot | Arrow | null;
  /** What is hovered over, with its neighbours. All else fades. */
  near: Set<Dot>;
}

const FADED = 0.25;
const INKS: Record<Piece["kind"], string> = {
  owner: "--muted",
  name: "--text",
  survivors: "--violet",
  more: "--accent",
};

const paths = new Map<string, Path2D>();
function pathOf(data: string): Path2D {
  const path = paths.get(data) ?? new Path2D(data);
  paths.set(data, path);
  return path;
}

const isCall = (kind: EdgeKind) => kind === "direct" || kind === "dispatch";
const halfHeight = (dot: Dot) => 8 + (dot.label.at(-1)?.y ?? 0);
const opacity = (dot: Dot, mood: Mood) => (mood.hovered && !mood.near.has(dot) ? FADED : 1);

export function paintBand({ x, y, width, height, depth }: Band, pen: Pen, mood: Mood) {
  pen.beginPath();
  pen.roundRect(x, y, width, height, 10);
  pen.fillStyle = mood.colour("--sunken");
  pen.fill();
  pen.lineWidth = 1;
  pen.strokeStyle = mood.colour("--border");
  pen.stroke();
  pen.font = FONTS.more;
  pen.fillStyle = mood.colour("--muted");
  pen.fillText(depth === 0 ? "Roots" : `Depth ${depth}`, x + 18, y + 16);
}

export function paintDot(dot: Dot, pen: Pen, mood: Mood) {
  const { kind, coverage } = dot.node;
  const look = lookOf(kind, coverage.state);
  const shape = pathOf(SHAPES[kind].whole);
  const alpha = opacity(dot, mood);
  pen.save();
  pen.translate(dot.x, dot.y);
  if (isMarkedEntry(dot.node)) {
    pen.globalAlpha = alpha;
    pen.fillStyle = mood.colour("--accent");
    pen.translate(-dot.radius - 3, 0);
    pen.fill(pathOf("M-8-4.5L0 0L-8 4.5Z"));
    pen.translate(dot.radius + 3, 0);
  }
  pen.scale(dot.radius / 9, dot.radius / 9);
  pen.globalAlpha = 1;
  pen.fillStyle = mood.colour("--surface");
  pen.fill(shape);
  pen.fillStyle = pen.strokeStyle = mood.colour(look.colour);
  pen.globalAlpha = alpha * (look.fill === "whole" ? 1 : TINT);
  if (look.fill !== "none") pen.fill(shape);
  pen.globalAlpha = alpha;
  if (look.fill === "half") pen.fill(pathOf(SHAPES[kind].half));
  pen.lineWidth = 2;
  pen.setLineDash(look.dashed ? DASHES : []);
  pen.stroke(shape);
  if (look.sign) {
    if (look.fill === "whole") pen.strokeStyle = mood.colour("--surface");
    pen.setLineDash([]);
    pen.lineCap = pen.lineJoin = "round";
    pen.stroke(pathOf(look.sign));
  }
  pen.restore();
}

/** The ring round the selected node and its label. */
export function paintSelection(dot: Dot, pen: Pen, mood: Mood) {
  pen.beginPath();
  const half = halfHeight(dot) + 4;
  pen.roundRect(dot.x - 14, dot.y - half, dot.reach + 19, 2 * half, 9);
  pen.lineWidth = 1.5;
  pen.strokeStyle = mood.colour("--accent");
  pen.stroke();
}

/** `zoom` enlarges the label alone, where the layout leaves that to the painter. */
export function paintLabel(dot: Dot, pen: Pen, mood: Mood, zoom = 1) {
  pen.save();
  pen.translate(dot.x, dot.y);
  pen.scale(zoom, zoom);
  pen.textBaseline = "middle";
  pen.strokeStyle = mood.colour("--surface");
  pen.lineWidth = 3;
  pen.lineJoin = "round";

  pen.globalAlpha = opacity(dot, mood);
  for (const { kind, text, x, y, width } of dot.label) {
    if (kind === "more") {
      pen.beginPath();
      pen.roundRect(x, y - 8, width, 16, 8);
      pen.fillStyle = mood.colour("--accent-wash");
      pen.fill();
    }
    pen.font = FONTS[kind];
    // A halo keeps arrows out of the letters.
    if (kind !== "more") pen.strokeText(text, x, y + 0.5);
    pen.fillStyle = mood.colour(INKS[kind]);
    pen.fillText(text, kind === "more" ? x + 5 : x, y + 0.5);
  }
  pen.restore();
}

/** Labels as many dots as it can with none over another label or a dot, the most important first. */
export function paintSparseLabels(dots: Dot[], pen: Pen, mood: Mood, scale: number) {
  const zoom = Math.max(1, 0.8 / scale);
  const weight = (dot: Dot) =>
    (mood.near.has(dot) ? 4e6 : 0) +
    (dot.id === mood.selected ? 2e6 : 0) +
    (dot.isRoot ? 1e6 : 0) +
    dot.node.complexity;
  const labelled: Dot[] = [];
  for (const dot of dots.toSorted((a, b) => weight(b) - weight(a))) {
    const collides = (other: Dot) =>
      Math.abs(other.y - dot.y) < 2 * halfHeight(dot) * zoom &&
      dot.x < other.x + other.reach * zoom &&
      other.x < dot.x + dot.reach * zoom;
    const hides = (other: Dot) =>
      other.x > dot.x &&
      other.x < dot.x + dot.reach * zoom &&
      Math.abs(other.y - dot.y) < 6 * zoom + other.radius;
    const isWanted = mood.near.has(dot) || dot.id === mood.selected;
    if (labelled.some(collides) || (!isWanted && dots.some(hides))) continue;
    labelled.push(dot);
    paintLabel(dot, pen, mood, zoom);
  }
}

function routeOf({ route, source, target }: Arrow): NonNullable<Arrow["route"]> {
  if (route) return route;
  const angle = Math.atan2(target.y - source.y, target.x - source.x);
  const gap = target.radius + 3;
  const tip = { x: target.x - gap * Math.cos(angle), y: target.y - gap * Math.sin(angle) };
  const path = new Path2D();
  path.moveTo(source.x, source.y);
  path.lineTo(tip.x, tip.y);
  return { path, tip, angle };
}

export function paintArrow(arrow: Arrow, pen: Pen, mood: Mood) {
  const { path, tip, angle } = routeOf(arrow);
  const { source, target, edge } = arrow;
  const isLit = mood.hovered
    ? [arrow, source, target].includes(mood.hovered)
    : [source.id, target.id].includes(mood.selected);
  const isInheritance = inherits(edge);
  pen.save();
  pen.globalAlpha = isLit
    ? 0.95
    : (arrow.isMain ? 0.9 : isInheritance ? 0.4 : 0.22) * (mood.hovered ? FADED : 1);
  pen.fillStyle = pen.strokeStyle = mood.colour(
    isLit ? "--accent" : isInheritance ? "--violet" : "--edge",
  );
  pen.lineWidth = isLit ? 1.4 : 1;
  pen.setLineDash(isCall(edge.kind) || edge.kind === "extends" ? [] : [4, 3]);
  pen.stroke(path);
  pen.setLineDash([]);
  pen.translate(tip.x, tip.y);
  pen.rotate(angle);
  const head = pathOf(isInheritance ? "M0 0L-8-4.5V4.5Z" : "M0 0L-6-3V3Z");
  if (isInheritance) pen.fillStyle = mood.colour("--surface");
  pen.fill(head);
  if (isInheritance) pen.stroke(head);
  pen.restore();
}

// force-graph finds what is under the pointer by drawing each thing, unseen, in its own colour.

export function paintDotArea(dot: Dot, colour: string, pen: Pen) {
  const hasLabel = dot.fx !== undefined;
  pen.fillStyle = colour;
  const half = halfHeight(dot) + 2;
  pen.fillRect(dot.x - 12, dot.y - half, 12 + (hasLabel ? dot.reach + 2 : 12), 2 * half);
}

export function paintArrowArea(arrow: Arrow, colour: string, pen: Pen) {
  pen.strokeStyle = colour;
  pen.lineWidth = 7;
  pen.stroke(routeOf(arrow).path);
}
