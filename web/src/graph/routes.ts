// The ways that arrows take through a layered layout.

import { type Arrow, type Dot, LARGEST_RADIUS, isMarkedEntry } from "./scene";

export const LAYER_GAP = 64;
export const COLUMN_GAP = 44;

/** The stretch of the x axis that a dot's layer takes, and the dot's column in it. */
export interface Slot {
  left: number;
  right: number;
  isFirst: boolean;
  isLast: boolean;
  /** Where its column ends. */
  end: number;
}

const leftOf = (dot: Dot) => dot.x - dot.radius - (isMarkedEntry(dot.node) ? 12 : 3);
const rightOf = (dot: Dot) => dot.x + dot.reach + 5;

/** `lane` is the distance from a row to the free way beside it. */
export function route(
  { source, target }: Arrow,
  from: Slot,
  to: Slot,
  lane: number,
): Arrow["route"] {
  if (to.left < from.left) {
    const tip = { x: rightOf(target), y: target.y };
    return { path: across(target, source, to, from, lane), tip, angle: Math.PI };
  }
  const path = to.left > from.left ? across(source, target, from, to, lane) : arc(source, target);
  return { path, tip: { x: leftOf(target), y: target.y }, angle: 0 };
}

/** Within a layer, on the left, where there are no labels. */
function arc(source: Dot, target: Dot): Path2D {
  const path = new Path2D();
  const [start, end] = [leftOf(source), leftOf(target)];
  const bulge = Math.min(LAYER_GAP - 8, 22 + Math.abs(target.y - source.y) / 8);
  const loop = source === target ? 9 : 0;
  path.moveTo(start, source.y - loop / 2);
  path.bezierCurveTo(
    start - bulge,
    source.y - 2 * loop,
    end - bulge,
    target.y + loop,
    end - 4,
    target.y,
  );
  return path;
}

/** From the end of one dot's label to a dot in a layer further right. */
function across(left: Dot, right: Dot, from: Slot, to: Slot, lane: number): Path2D {
  const path = new Path2D();
  let [x, y] = [rightOf(left), left.y];
  const glide = (toX: number, toY: number) => {
    path.bezierCurveTo((x + toX) / 2, y, (x + toX) / 2, toY, toX, toY);
    [x, y] = [toX, toY];
  };
  path.moveTo(x, y);
  if (!from.isLast) {
    glide(from.end + 4, y);
    glide(from.end + COLUMN_GAP - 14, y + lane);
  }
  glide(Math.max(x, from.right), y);
  const end = leftOf(right) - 4;
  if (to.isFirst) {
    glide(Math.min(end, to.left - 8), right.y);
  } else {
    glide(to.left - 8, right.y - lane);
    glide(right.x - LARGEST_RADIUS - COLUMN_GAP, y);
  }
  glide(end, right.y);
  return path;
}
