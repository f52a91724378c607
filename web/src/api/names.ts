// Finds a saved report's nodes by their names, by the rules of the server's src/map/names.rs.

import type { GraphNode, Matches } from "./types";

const MOST_MATCHES = 30;

export const simpleName = (className: string) => className.slice(className.lastIndexOf(".") + 1);

function glob(pattern: string): RegExp {
  const literal = pattern.replace(/[.+^${}()|[\]\\]/g, "\\$&");
  return new RegExp(`^${literal.replace(/\*+/g, ".*").replaceAll("?", ".")}$`);
}

/** The nodes that a `Class` or `Class#method` glob names. A class may go without its package. */
export function named(nodes: GraphNode[], pattern: string): GraphNode[] {
  const [classPart = "", methodPart = "*"] = pattern.replace(/\(.*/, "").split("#");
  const [owner, method] = [glob(classPart), glob(methodPart)];
  return nodes.filter(
    (it) =>
      it.kind !== "bundle" &&
      (owner.test(it.class) || owner.test(simpleName(it.class))) &&
      method.test(it.method ?? ""),
  );
}

/** A name that starts with the text comes before one that holds it, and a short one before a long. */
function nearness(name: string, wanted: string): number {
  const at = name.toLowerCase().indexOf(wanted);
  return at < 0 ? Infinity : (at > 0 ? 200 : 0) + name.length - wanted.length;
}

/** How far a class or a method is from what somebody is typing. Infinity if it is not meant. */
export function distanceFrom(text: string) {
  const whole = text.trim().replace(/\(.*/, "").toLowerCase();
  const split = whole.includes("#") ? whole.indexOf("#") : whole.lastIndexOf(".");
  const toClass = (name: string, wanted: string, ifQualified: number) => {
    const simple = nearness(simpleName(name), wanted);
    return simple < Infinity ? simple : nearness(name, wanted) + ifQualified;
  };
  return (className: string, method: string | null): number => {
    if (method === null) return toClass(className, whole, 1000);
    const owner = split < 0 ? 0 : toClass(className, whole.slice(0, split), 0);
    return owner + nearness(method, whole.slice(split + 1)) + 1;
  };
}

export function search(nodes: GraphNode[], text: string): Matches["matches"] {
  const distance = distanceFrom(text);
  return nodes
    .map((node) => ({ node, far: distance(node.class, node.method) }))
    .filter(({ node, far }) => far < Infinity && node.kind !== "bundle")
    .sort((a, b) => a.far - b.far)
    .slice(0, MOST_MATCHES)
    .map(({ node }) => ({ id: node.id, kind: node.kind, label: node.label, class: node.class }));
}
