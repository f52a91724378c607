// Puts a scene on a force-graph canvas, which pans, zooms and finds what is under the pointer.

import ForceGraph from "force-graph";
import type { Size } from "../state/size";
import {
  type Mood,
  paintArrow,
  paintArrowArea,
  paintBand,
  paintDot,
  paintDotArea,
  paintLabel,
  paintSelection,
  paintSparseLabels,
} from "./paint";
import type { Arrow, Dot, Scene } from "./scene";

export interface Listener {
  hover(thing: Dot | Arrow | null): void;
  pick(thing: Dot | Arrow): void;
  expand(dot: Dot): void;
}

const PADDING = 30;
const SMALLEST = 0.05;
const LARGEST_FIT = 1.15;
/** Keeps the last row clear of the zoom buttons. */
const FOOT = 20;

export class Stage {
  /** Whether the user has panned or zoomed since the scene was last fitted. */
  isMoved = false;
  private readonly graph: ForceGraph<Dot, Arrow>;
  private scene: Scene = { bands: [], row: 0, dots: [], arrows: [] };
  private isLayered = true;
  private readonly mood: Mood;
  private readonly colours = new Map<string, string>();

  constructor(element: HTMLElement, listener: Listener) {
    const colour = (name: string) => {
      const value = this.colours.get(name) ?? getComputedStyle(element).getPropertyValue(name);
      this.colours.set(name, value);
      return value;
    };
    const mood = (this.mood = { colour, selected: "", hovered: null, near: new Set() } as Mood);
    const hover = (thing: Dot | Arrow | null, left: Dot | Arrow | null) => {
      // Going from a node to an arrow reports both, in either order.
      if (!thing && left !== mood.hovered) return;
      this.light(thing);
      listener.hover(thing);
    };
    this.graph = new ForceGraph<Dot, Arrow>(element)
      // Its own tooltip would read a name as markup.
      .nodeLabel(() => "")
      .linkLabel(() => "")
      .enableNodeDrag(false)
      .minZoom(SMALLEST)
      .maxZoom(4)
      .cooldownTicks(0)
      .nodeCanvasObject((dot, pen) => paintDot(dot, pen, mood))
      .linkCanvasObject((arrow, pen) => paintArrow(arrow, pen, mood))
      .nodePointerAreaPaint(paintDotArea)
      .linkPointerAreaPaint(paintArrowArea)
      .onRenderFramePre((pen) => this.scene.bands.forEach((it) => paintBand(it, pen, mood)))
      .onRenderFramePost((pen, scale) => this.paintLabels(pen, scale))
      .onNodeHover(hover)
      .onLinkHover(hover)
      .onLinkClick((arrow) => listener.pick(arrow))
      .onNodeClick((dot, event) => {
        const { x } = this.graph.screen2GraphCoords(event.offsetX, event.offsetY);
        const more = dot.label.find((it) => it.kind === "more");
        if (more && x >= dot.x + more.x) listener.expand(dot);
        else listener.pick(dot);
      });
    this.graph.d3Force("charge")?.strength(-520);
    this.graph.d3Force("link")?.distance(70);
    // Keeps loose parts near, and the whole wider than it is tall, as canvases and labels are.
    this.graph.d3Force("gravity", (alpha) => {
      for (const dot of this.scene.dots) {
        dot.vx = (dot.vx ?? 0) - dot.x * 0.09 * alpha;
        dot.vy = (dot.vy ?? 0) - dot.y * 0.18 * alpha;
      }
    });
    const moved = (event: MouseEvent) =>
      (this.isMoved ||=
        event.type === "wheel" ||
        (event.buttons > 0 && Math.hypot(event.movementX, event.movementY) > 2));
    element.addEventListener("wheel", moved, { capture: true, passive: true });
    element.addEventListener("pointermove", moved);
  }

  /** Dots that have no place yet get one from the forces, before anything is drawn. */
  show(scene: Scene, size: Size, refits: boolean) {
    this.scene = scene;
    this.isLayered = scene.dots.every((it) => it.fx !== undefined);
    this.light(null);
    this.graph
      .width(size.width)
      .height(size.height)
      .warmupTicks(this.isLayered ? 0 : 200)
      .onEngineStop(() => {
        if (refits) this.fit();
        else this.reveal();
        refits = false;
      })
      .graphData({ nodes: scene.dots, links: scene.arrows });
  }

  /** Also takes up a change of theme. */
  select(id: string) {
    this.mood.selected = id;
    this.colours.clear();
    this.repaint();
  }

  fit() {
    const { dots, bands } = this.scene;
    this.isMoved = false;
    if (dots.length === 0) return;
    const left = Math.min(...dots.map((it) => it.x)) - 24;
    const right = Math.max(...dots.map((it) => it.x + it.reach * (this.isLayered ? 1 : 1.6)));
    const heights = [
      ...dots.map((it) => it.y),
      ...bands.flatMap((it) => [it.y + 16, it.y + it.height - 16]),
    ];
    const [top, bottom] = [Math.min(...heights), Math.max(...heights)];
    const across = (this.graph.width() - 2 * PADDING) / (right - left);
    const down = (this.graph.height() - 2 * PADDING - FOOT) / (bottom - top + 1);
    const scale = Math.max(SMALLEST, Math.min(across, down, LARGEST_FIT));
    this.graph.zoom(scale).centerAt((left + right) / 2, (top + bottom + FOOT / scale) / 2);
  }

  zoomBy(factor: number) {
    this.isMoved = true;
    this.graph.zoom(this.graph.zoom() * factor, 150);
  }

  close() {
    this.graph._destructor();
  }

  /** The source may have opened over the node that was clicked. */
  private reveal() {
    const dot = this.scene.dots.find((it) => it.id === this.mood.selected);
    if (!dot) return;
    const { x } = this.graph.graph2ScreenCoords(dot.x + dot.reach / 2, dot.y);
    if (x < 0 || x > this.graph.width()) this.graph.centerAt(dot.x + dot.reach / 2, dot.y);
  }

  private light(thing: Dot | Arrow | null) {
    const arrows = this.scene.arrows.filter(
      (it) => thing && [it, it.source, it.target].includes(thing),
    );
    this.mood.hovered = thing;
    this.mood.near = new Set(arrows.flatMap((it) => [it.source, it.target]));
    if (thing && "node" in thing) this.mood.near.add(thing);
    this.repaint();
  }

  /** force-graph draws only after a change, and setting a painter counts as one. */
  private repaint() {
    this.graph.nodeCanvasObject(this.graph.nodeCanvasObject());
  }

  private paintLabels(pen: CanvasRenderingContext2D, scale: number) {
    const { dots } = this.scene;
    if (this.isLayered) dots.forEach((it) => paintLabel(it, pen, this.mood));
    else paintSparseLabels(dots, pen, this.mood, scale);
    const selected = dots.find((it) => it.id === this.mood.selected);
    if (selected) paintSelection(selected, pen, this.mood);
  }
}
