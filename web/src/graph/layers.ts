// Lays a scene out in columns by depth, with callers always on the left. A layer that is too tall
// for the canvas wraps into several columns, and arrows then run in lanes between its rows.

import type { Direction, Graph } from "../api/types";
import { inherits } from "../api/walk";
import type { Size } from "../state/size";
import { COLUMN_GAP, LAYER_GAP, type Slot, route } from "./routes";
import { type Arrow, type Dot, LARGEST_RADIUS, type Scene, sceneOf } from "./scene";

const ROOMY_ROW = 46;
const ROOMY_LAYER_GAP = 220;
/** A layer up to this tall never wraps, since one column is so much easier to follow. */
const UNWRAPPED = 24;
/** Nor does one that fits at this scale. */
const READABLE = 0.8;

const mean = (values: number[]) => values.reduce((sum, it) => sum + it, 0) / values.length;
const widthOf = (column: Dot[]) => LARGEST_RADIUS + Math.max(...column.map((it) => it.reach));

function columnsOf(layer: Dot[], rows: number): Dot[][] {
  const length = Math.ceil(layer.length / rows);
  return Array.from({ length }, (_, column) => layer.filter((_, at) => at % length === column));
}

/** Each dot's neighbours in the layer before its own. */
function parentsOf({ dots, arrows }: Scene, direction: Direction): Map<Dot, Dot[]> {
  const parents = new Map(dots.map((it) => [it, [] as Dot[]]));
  for (const arrow of arrows) {
    const [near, far] = descent(arrow, direction) ?? [];
    if (near && far) parents.get(far)?.push(near);
  }
  return parents;
}

/** The ends of an arrow that leads one layer deeper. Inheritance leads both ways. */
function descent({ source, target, edge }: Arrow, direction: Direction): [Dot, Dot] | null {
  const [near, far] = direction === "callees" ? [source, target] : [target, source];
  const deeper = far.node.depth - near.node.depth;
  if (deeper === 1) return [near, far];
  return deeper === -1 && inherits(edge) ? [far, near] : null;
}

/**
 * Hangs each dot from the middle one of its parents, and sorts each layer by those. That makes a
 * tree in which no arrows cross. `parents` is left with only the tree.
 */
function ordered(scene: Scene, parents: Map<Dot, Dot[]>): Dot[][] {
  const depths = [...new Set(scene.dots.map((it) => it.node.depth))].sort((a, b) => a - b);
  const places = new Map<Dot | undefined, number>();
  const place = (dot: Dot | undefined) => places.get(dot) ?? -1;
  return depths.map((depth) => {
    const layer = scene.dots.filter((it) => it.node.depth === depth);
    for (const dot of layer) {
      const all = (parents.get(dot) ?? []).sort((a, b) => place(a) - place(b));
      parents.set(dot, all.splice((all.length - 1) >> 1, 1));
    }
    layer.sort(
      (a, b) =>
        place(parents.get(a)?.[0]) - place(parents.get(b)?.[0]) ||
        a.node.class.localeCompare(b.node.class, "en") ||
        a.node.line - b.node.line,
    );
    layer.forEach((dot, at) => places.set(dot, at));
    return layer;
  });
}

function totalWidth(wrapped: Dot[][][]): number {
  const columns = wrapped.flat().reduce((sum, it) => sum + widthOf(it) + COLUMN_GAP, 0);
  return columns + wrapped.length * (LAYER_GAP - COLUMN_GAP);
}

/** The number of rows with which the whole is largest on a canvas of this size. */
function bestFit(layers: Dot[][], row: number, size: Size) {
  const tallest = Math.max(...layers.map((it) => it.length));
  let best = { rows: tallest, scale: 0 };
  for (let split = 1; split === 1 || tallest / (split - 1) > UNWRAPPED; split++) {
    const rows = Math.ceil(tallest / split);
    const width = totalWidth(layers.map((it) => columnsOf(it, Math.max(rows, UNWRAPPED))));
    const scale = Math.min(size.width / width, size.height / (rows * row), 1);
    if (scale > best.scale * 1.1) best = { rows, scale };
    if (best.scale >= READABLE) break;
  }
  return { ...best, rows: Math.max(best.rows, UNWRAPPED) };
}

/** Moves a column's dots as near to where they are wanted as their order and spacing allow. */
function settle(column: Dot[], wanted: (dot: Dot) => number, row: number, half: number) {
  const runs: number[][] = [];
  column.forEach((dot, at) => {
    let run = [wanted(dot) - at * row];
    while (runs.length > 0 && mean(runs.at(-1) ?? []) > mean(run))
      run = [...(runs.pop() ?? []), ...run];
    runs.push(run);
  });
  const lowest = half - (column.length - 1) * row;
  const starts = runs.flatMap((run) => run.map(() => Math.max(-half, Math.min(lowest, mean(run)))));
  column.forEach((dot, at) => (dot.y = (starts[at] ?? 0) + at * row));
}

function plan(graph: Graph, isStacked: boolean, size: Size) {
  const scene = sceneOf(graph, isStacked);
  const parents = parentsOf(scene, graph.direction);
  const layers = ordered(scene, parents);
  return { scene, parents, layers, ...bestFit(layers, scene.row, size) };
}

export function inLayers(graph: Graph, size: Size): Scene {
  const { direction } = graph;
  const [flat, stacked] = [plan(graph, false, size), plan(graph, true, size)];
  const { scene, parents, layers, rows } = stacked.scale > flat.scale * 1.05 ? stacked : flat;
  const wrapped = layers.map((it) => columnsOf(it, rows));
  const heights = wrapped.map((columns) => columns[0]?.length ?? 0);
  const tallest = Math.max(...heights);
  const row = Math.max(scene.row, Math.min(ROOMY_ROW, (size.height - 80) / (tallest + 1)));

  wrapped.forEach((columns, at) => {
    const top = (-((heights[at] ?? 0) - 1) * row) / 2;
    for (const column of columns) column.forEach((dot, index) => (dot.y = top + index * row));
  });
  // The tallest layer stays put. Those after it gather round their parents, and those before it
  // round their children.
  const anchor = heights.indexOf(tallest);
  const children = new Map(scene.dots.map((it) => [it, [] as Dot[]]));
  parents.forEach((all, dot) => all.forEach((it) => children.get(it)?.push(dot)));
  const gather = (some: Dot[][][], around: Map<Dot, Dot[]>) => {
    for (const [column, ...others] of some) {
      if (!column || others.length > 0) continue;
      const wanted = (dot: Dot) => {
        const near = around.get(dot) ?? [];
        return near.length > 0 ? mean(near.map((it) => it.y)) : dot.y;
      };
      settle(column, wanted, row, ((tallest - 1) * row) / 2);
    }
  };
  gather(wrapped.slice(anchor + 1), parents);
  gather(wrapped.slice(0, anchor).reverse(), children);

  // Width that the height leaves unused goes between the layers, where it untangles the arrows.
  const room = (size.width - 120) * Math.max(1, (tallest * row) / (size.height - 60));
  const spare = Math.max(0, room - totalWidth(wrapped)) / layers.length;
  const gap = Math.min(ROOMY_LAYER_GAP, LAYER_GAP + spare);
  const slots = new Map<Dot, Slot>();
  let left = 0;
  for (const columns of direction === "callees" ? wrapped : wrapped.toReversed()) {
    const right = columns.reduce((sum, it) => sum + widthOf(it) + COLUMN_GAP, left - COLUMN_GAP);
    let x = left;
    columns.forEach((column, at) => {
      const end = x + widthOf(column);
      for (const dot of column) {
        Object.assign(dot, { x: x + LARGEST_RADIUS, fx: x + LARGEST_RADIUS, fy: dot.y });
        slots.set(dot, { left, right, end, isFirst: at === 0, isLast: at === columns.length - 1 });
      }
      x = end + COLUMN_GAP;
    });
    const [first] = columns[0] ?? [];
    if (first && columns.length > 1) {
      const height = ((columns[0]?.length ?? 0) + 1) * row + 10;
      const area = { x: left - 16, y: first.y - row - 14, width: right - left + 26, height };
      scene.bands.push({ ...area, depth: first.node.depth });
    }
    left = right + gap;
  }
  for (const arrow of scene.arrows) {
    const [from, to] = [slots.get(arrow.source), slots.get(arrow.target)];

    const [near, far] = descent(arrow, direction) ?? [];
    arrow.isMain = far !== undefined && parents.get(far)?.[0] === near;
    if (from && to) arrow.route = route(arrow, from, to, row / 2);
  }
  return scene;
}
