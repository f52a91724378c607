// What is drawn for a graph, before it has a layout.

import type { Graph, GraphEdge, GraphNode } from "../api/types";
import { labelParts } from "../parts/words";
import { ends } from "./expand";

/** A piece of a label. `x` is from the node's centre. */
export interface Piece {
  kind: "owner" | "name" | "survivors" | "more";
  text: string;
  x: number;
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
}

export interface Arrow {
  edge: GraphEdge;
  source: Dot;
  target: Dot;
  /** The first that leads to its far end. These make a tree, and the others are drawn fainter. */
  isMain: boolean;
  /** Set by the layered layout. Without it, the arrow is straight. */
  route?: { path: Path2D; tip: Point; angle: number };
}

export interface Point {
  x: number;
  y: number;
}

export interface Scene {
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

const shortened = (text: string, most: number) =>
  text.length > most ? `${text.slice(0, most - 1)}…` : text;

/** Complexity has no bound, so the radius nears its own slowly. */
const radiusOf = ({ kind, complexity }: GraphNode) =>
  kind === "bundle"
    ? 8
    : 4.5 + (LARGEST_RADIUS - 4.5) * (complexity / (complexity + (kind === "method" ? 6 : 25)));

function labelOf(node: GraphNode, isOverloaded: boolean, ruler: CanvasRenderingContext2D): Piece[] {
  const [owner, name, parameters] = labelParts(node.label);
  const more = node.kind === "bundle" && node.more > 0 ? `${node.more} targets` : `+${node.more}`;
  const texts: [Piece["kind"], string][] = [
    ["owner", owner && `${shortened(owner.slice(0, -1), 22)}.`],
    ["name", shortened(name, owner ? 24 : 34)],
    ["owner", isOverloaded ? shortened(parameters, 18) : ""],
    ["survivors", node.survivors > 0 ? `◆${node.survivors}` : ""],
    ["more", node.more > 0 ? more : ""],
  ];
  let end = LARGEST_RADIUS + 5;
  return texts
    .filter(([, text]) => text)
    .map(([kind, text]) => {
      ruler.font = FONTS[kind];
      const x = end + (kind === "survivors" || kind === "more" ? 5 : 0);
      const width = ruler.measureText(text).width + (kind === "more" ? 10 : 0);
      end = x + width;
      return { kind, text, x, width };
    });
}

export function sceneOf(graph: Graph): Scene {
  const ruler = document.createElement("canvas").getContext("2d");
  const roots = new Set(graph.roots);
  const nameOf = (node: GraphNode) => `${node.class}#${node.method}`;
  const namesakes = new Map<string, number>();
  for (const it of graph.nodes) namesakes.set(nameOf(it), (namesakes.get(nameOf(it)) ?? 0) + 1);

  const dots = new Map<string, Dot>();
  for (const node of graph.nodes) {
    const label = ruler ? labelOf(node, namesakes.get(nameOf(node)) !== 1, ruler) : [];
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

  const reached = new Set<string>();
  const arrows = graph.edges.flatMap((edge) => {
    const [source, target] = [dots.get(edge.from), dots.get(edge.to)];
    if (!source || !target) return [];
    const far = ends(edge, graph)[1];
    const deeper = (target.node.depth - source.node.depth) * (far === edge.to ? 1 : -1);
    const isMain = deeper === 1 && !reached.has(far);
    if (isMain) reached.add(far);
    return [{ edge, source, target, isMain }];
  });
  return { dots: [...dots.values()], arrows };
}
