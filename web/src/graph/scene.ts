// What is drawn for a graph, before it has a layout.

import type { Graph, GraphEdge, GraphNode } from "../api/types";
import { labelParts } from "../parts/words";

/** A piece of a label. `x` and `y` are from the node's centre. */
export interface Piece {
  kind: "owner" | "name" | "survivors" | "more";
  text: string;
  x: number;
  y: number;
  width: number;
}

export interface Dot {
  id: string;
  node: GraphNode;
  isRoot: boolean;
  radius: number;
  label: Piece[];
  /** From the centre to the end of the label. */
  reach: number;
  x: number;
  y: number;
  /** Where force-graph must leave it. */
  fx?: number;
  fy?: number;
  vx?: number;
  vy?: number;
}

export interface Arrow {
  edge: GraphEdge;
  source: Dot;
  target: Dot;
  /** False for those outside the tree of the layered layout, which are drawn fainter. */
  isMain: boolean;
  /** Set by the layered layout. Without it, the arrow is straight. */
  route?: { path: Path2D; tip: Point; angle: number };
}

export interface Point {
  x: number;
  y: number;
}

/** The area of a layer that wraps, which shows that its columns are of one depth. */
export interface Band extends Point {
  depth: number;
  width: number;
  height: number;
}

export interface Scene {
  bands: Band[];
  /** The least distance between two dots in a column. */
  row: number;
  dots: Dot[];
  arrows: Arrow[];
}

export const LARGEST_RADIUS = 11;
const FAMILY = 'Inter, system-ui, -apple-system, "Segoe UI", sans-serif';
export const FONTS: Record<Piece["kind"], string> = {
  owner: `12px ${FAMILY}`,
  name: `600 12px ${FAMILY}`,
  survivors: `600 10.5px ${FAMILY}`,
  more: `600 10.5px ${FAMILY}`,
};

/** Most of a library is public, so marking that would say nothing. */
export const isMarkedEntry = ({ entry }: GraphNode) =>
  entry !== null && entry.kind !== "public_api";

/** A nested class keeps its own name rather than that of the class around it. */
function shortened(text: string, most: number): string {
  if (text.length <= most) return text;
  const nested = /\$\D.*/.exec(text)?.[0] ?? "";
  const end = nested.length < most - 3 ? nested : "";
  return `${text.slice(0, most - 1 - end.length)}…${end}`;
}

/** Enough to tell overloads apart. */
function briefly(parameters: string): string {
  const [first = "", ...others] = parameters.split(", ");
  const isShort = parameters.length <= 18 || others.length === 0;
  return isShort ? shortened(parameters, 20) : `${shortened(first, 14)}, +${others.length})`;
}

/** Complexity has no bound, so the radius nears its own slowly. */
const radiusOf = ({ kind, complexity }: GraphNode) =>
  kind === "bundle"
    ? 8
    : 4.5 + (LARGEST_RADIUS - 4.5) * (complexity / (complexity + (kind === "method" ? 6 : 25)));

function textsOf(node: GraphNode, isOverloaded: boolean): [Piece["kind"], string][] {
  const [owner, name, parameters] = labelParts(node.label);

  return [
    ["owner", shortened(owner, 26)],
    ["name", shortened(name, owner ? 26 : 34)],
    ["owner", isOverloaded ? briefly(parameters) : ""],
    ["survivors", node.survivors > 0 ? `◆${node.survivors}` : ""],
    ["more", node.more > 0 ? `+${node.more}` : ""],
  ];
}

function labelOf(
  texts: [Piece["kind"], string][],
  isStacked: boolean,
  ruler: CanvasRenderingContext2D,
): Piece[] {
  const hasTwoLines = isStacked && texts[0]?.[1] !== "";
  let end = LARGEST_RADIUS + 5;
  return texts.flatMap(([kind, text], at) => {
    if (!text) return [];
    ruler.font = FONTS[kind];
    const x = end + (kind === "survivors" || kind === "more" ? 5 : 0);
    const width = ruler.measureText(text).width + (kind === "more" ? 10 : 0);
    if (hasTwoLines && at === 0) return { kind, text: text.replace(/\.$/, ""), x, y: -7, width };
    end = x + width;
    return { kind, text, x, y: hasTwoLines ? 7 : 0, width };
  });
}

/** `isStacked` puts a method's class above its name, which suits a narrow canvas. */
export function sceneOf(graph: Graph, isStacked = false): Scene {
  const ruler = document.createElement("canvas").getContext("2d");
  const roots = new Set(graph.roots);
  const nameOf = (node: GraphNode) => `${node.class}#${node.method}`;
  const namesakes = new Map<string, number>();
  for (const it of graph.nodes) namesakes.set(nameOf(it), (namesakes.get(nameOf(it)) ?? 0) + 1);

  const dots = new Map<string, Dot>();
  for (const node of graph.nodes) {
    const texts = textsOf(node, namesakes.get(nameOf(node)) !== 1);
    const label = ruler ? labelOf(texts, isStacked, ruler) : [];
    const reach = Math.max(LARGEST_RADIUS, ...label.map((it) => it.x + it.width));
    const { id } = node;
    dots.set(id, {
      id,
      node,
      isRoot: roots.has(id),
      radius: radiusOf(node),
      label,
      reach,
      x: NaN,
      y: NaN,
    });
  }

  const arrows = graph.edges.flatMap((edge) => {
    const [source, target] = [dots.get(edge.from), dots.get(edge.to)];
    return source && target ? [{ edge, source, target, isMain: true }] : [];
  });
  return { bands: [], row: isStacked ? 34 : 24, dots: [...dots.values()], arrows };
}
