// Finds a saved report's nodes by their names.

import type { GraphNode, Matches } from "./types";

const MOST_MATCHES = 30;

export const simpleName = (className: string) => className.slice(className.lastIndexOf(".") + 1);

function glob(pattern: string): RegExp {
  const literal = pattern.replace(/[.+^${}()|[\]\\]/g, "\\$&");
  return new RegExp(`^${literal.replace(/\*+/g, ".*").replaceAll("?", ".")}$`);
}

/** The methods that a `Class` or `Class#method` glob names. A class may go without its package. */
export function methodsNamed(methods: GraphNode[], pattern: string): GraphNode[] {
  const [classPart = "", methodPart = "*"] = pattern.split("#");
  const [owner, method] = [glob(classPart), glob(methodPart)];
  return methods.filter(
    (it) =>
      it.kind === "method" &&
      (owner.test(it.class) || owner.test(simpleName(it.class))) &&
      method.test(it.method ?? ""),
  );
}

/** Best first: a whole name, then the start of one, then any part. */
export function search(nodes: GraphNode[], q: string): Matches["matches"] {
  const wanted = q.trim().toLowerCase().replace("#", ".");
  if (!wanted) return [];
  const rank = (node: GraphNode) => {
    const own = node.method ?? simpleName(node.class);
    const full = node.method ? `${node.class}.${node.method}` : node.class;
    const names = [own, node.label, full].map((it) => it.toLowerCase());
    if (names.includes(wanted)) return 0;
    if (names.some((it) => it.startsWith(wanted))) return 1;
    return names.some((it) => it.includes(wanted)) ? 2 : -1;
  };
  return nodes
    .filter((node) => node.kind !== "bundle")
    .map((node) => ({ node, rank: rank(node) }))
    .filter((it) => it.rank >= 0)
    .sort((a, b) => a.rank - b.rank || a.node.label.length - b.node.label.length)
    .slice(0, MOST_MATCHES)
    .map(({ node }) => ({ id: node.id, kind: node.kind, label: node.label, class: node.class }));
}
