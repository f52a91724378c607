import { useEffect, useRef, useState } from "react";
import type { Graph } from "../api/types";
import { IconButton } from "../parts/Icon";
import { count } from "../parts/words";
import { useSize } from "../state/size";
import { useTheme } from "../state/theme";
import { EdgeFacts, NodeFacts } from "./Facts";
import { inLayers } from "./layers";
import { expand, openCallSite, openNode } from "./moves";
import { type Arrow, type Dot, sceneOf } from "./scene";
import { Stage } from "./stage";

interface Props {
  graph: Graph;
  isLayered: boolean;
  selected: string;
}

const TOOLTIP = { width: 340, height: 220 };

export function Canvas({ graph, isLayered, selected }: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const holder = useRef<HTMLDivElement>(null);
  const stage = useRef<Stage>(null);
  const drawn = useRef({ outline: "", size: { width: 0, height: 0 } });
  const size = useSize(frame);
  const theme = useTheme();
  const [hovered, setHovered] = useState<Dot | Arrow | null>(null);
  const [pointer, setPointer] = useState<{ x: number; y: number } | null>(null);

  useEffect(() => {
    if (!holder.current) return;
    const made = new Stage(holder.current, {
      hover: setHovered,
      pick: (it) => ("node" in it ? openNode(it.node) : openCallSite(it.edge, it.source.node)),
      expand: (dot) => expand(dot.node),
    });
    stage.current = made;
    return () => made.close();
  }, []);

  useEffect(() => {
    if (size.width === 0) return;
    // In other colours or on another size of canvas, the same nodes stay as the user moved them.
    const outline = JSON.stringify([graph.nodes.map((it) => it.id), graph.direction, isLayered]);
    const stays = outline === drawn.current.outline && stage.current?.isMoved;
    if (!stays) drawn.current = { outline, size };
    stage.current?.show(
      isLayered ? inLayers(graph, drawn.current.size) : sceneOf(graph, true),
      size,
      !stays,
    );
    setHovered(null);
  }, [graph, isLayered, size]);

  useEffect(() => stage.current?.select(selected), [selected, theme]);

  const beside = (at: number, room: number, need: number, near: string, far: string) =>
    at + need + 20 < room ? { [near]: at + 16 } : { [far]: Math.min(room - at + 16, room - need) };
  return (
    <div className="canvas" ref={frame}>
      <div
        ref={holder}
        role="img"
        aria-label={`A graph of ${count(graph.nodes.length, "node")}. The table has the same nodes.`}
        onPointerMove={({ nativeEvent: it }) => setPointer({ x: it.offsetX, y: it.offsetY })}
        onPointerLeave={() => setPointer(null)}
      />
      <div className="zoom">
        <IconButton icon="plus" label="Zoom in" onClick={() => stage.current?.zoomBy(1.4)} />
        <IconButton icon="minus" label="Zoom out" onClick={() => stage.current?.zoomBy(1 / 1.4)} />
        <IconButton icon="fit" label="Fit the graph" onClick={() => stage.current?.fit()} />
      </div>
      {hovered && pointer && (
        <div
          className="tooltip"
          role="tooltip"
          style={{
            ...beside(pointer.x, size.width, TOOLTIP.width, "left", "right"),
            ...beside(pointer.y, size.height, TOOLTIP.height, "top", "bottom"),
          }}
        >
          {"node" in hovered ? (
            <NodeFacts node={hovered.node} />
          ) : (
            <EdgeFacts edge={hovered.edge} from={hovered.source.node} to={hovered.target.node} />
          )}
        </div>
      )}
    </div>
  );
}
