import type { GraphNode } from "../api/types";
import { Icon, IconButton } from "../parts/Icon";
import { Mark } from "../parts/Mark";
import { Name } from "../parts/Name";
import { Awaited, Empty, Prose } from "../parts/Notices";
import { STATES, percent } from "../parts/words";
import { FindTests } from "../run/FindTests";
import { SourcePanel } from "../source/SourcePanel";
import { useKeys } from "../state/keys";
import { usePlace } from "../state/place";
import { useLoad } from "../state/requests";
import { Canvas } from "./Canvas";
import { Controls } from "./Controls";
import { Traits } from "./Facts";
import { Legend } from "./Legend";
import { NodeTable } from "./NodeTable";
import { expanded } from "./expand";
import { closeSource, collapse, expand, startFrom } from "./moves";

/** As in a saved report. */
const BUNDLE = 8;

export function GraphPage() {
  const place = usePlace();
  const { root, depth, direction, level, view, limit, generated, open, shape } = place;
  const query = { root, depth, direction, level, view, limit, generated, bundle: BUNDLE };
  const loaded = useLoad([query, open], (backend) => expanded(backend, query, open));
  const graph = loaded.data;
  const selected = level === "class" ? place.source : place.node;
  useKeys({ Escape: closeSource });
  return (
    <div className="graph-page">
      <Controls graph={graph} />
      <div className="split">
        <section className="card" aria-label="Call graph" aria-busy={loaded.loading}>
          {!graph ? (
            <Awaited loaded={loaded} />
          ) : graph.nodes.length === 0 ? (
            <Empty icon="graph" title="Nothing to start from">
              <p>The map has no entry points. Search for a {level} above.</p>
            </Empty>
          ) : (
            <>
              {graph.truncated && (
                <p className="cut named" role="status">
                  <Icon name="warning" />
                  <span>
                    <Prose text={graph.truncated} />
                  </span>
                </p>
              )}
              {shape === "table" ? (
                <NodeTable graph={graph} selected={selected} />
              ) : (
                <Canvas graph={graph} isLayered={shape === "layers"} selected={selected} />
              )}
              <Legend graph={graph} />
            </>
          )}
        </section>
        {place.source && <Selection node={graph?.nodes.find((it) => it.id === selected)} />}
      </div>
    </div>
  );
}

function Selection({ node }: { node: GraphNode | undefined }) {
  const place = usePlace();
  const counters = node?.coverage.counters;
  return (
    <aside className="card selection" aria-label="Selected node">
      <header>
        {node && <Mark state={node.coverage.state} kind={node.kind} silent />}
        <h2>
          <Name label={node?.label ?? place.source} />
        </h2>
        <IconButton icon="close" label="Close the source" onClick={closeSource} />
      </header>
      <div className="about">
        {node && (
          <p className="tags">
            <span className="muted">
              {counters
                ? `${percent(counters.instruction)} covered`
                : STATES[node.coverage.state].name}{" "}
              · complexity {node.complexity}
            </span>
            <Traits node={node} />
          </p>
        )}
        <p className="tags">
          {node && (
            <button className="button" onClick={() => startFrom(node.id)}>
              Start from here
            </button>
          )}
          {node && node.more > 0 && (
            <button className="button" onClick={() => expand(node)}>
              Expand +{node.more}
            </button>
          )}
          {node && place.open.includes(node.id) && (
            <button className="button" onClick={() => collapse(node)}>
              Collapse
            </button>
          )}
          <FindTests className={place.source} />
        </p>
      </div>
      <SourcePanel className={place.source} method={place.node} line={place.line} />
    </aside>
  );
}
