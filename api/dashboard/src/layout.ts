import { graphlib, layout } from "@dagrejs/dagre";

export const NODE = { width: 216, height: 84 };
const GAP = 160;

export interface Point {
  x: number;
  y: number;
}

export interface Drawing {
  width: number;
  height: number;
  /** Each node's top left corner. */
  places: Map<string, Point>;
}

function arrange(names: string[], inputs: Map<string, string[]>): Drawing {
  const graph = new graphlib.Graph();
  graph.setGraph({ rankdir: "LR", nodesep: 20, ranksep: 72, ranker: "tight-tree" });
  for (const name of names) graph.setNode(name, { ...NODE });
  for (const name of names) for (const input of inputs.get(name) ?? []) graph.setEdge(input, name, {});
  layout(graph);
  const corner = ({ x, y }: Point) => ({ x: x - NODE.width / 2, y: y - NODE.height / 2 });
  return { ...graph.graph(), places: new Map(names.map((name) => [name, corner(graph.node(name))])) };
}

/** Unconnected parts stand in columns, so that hundreds of them make a page and not a ribbon. */
export function drawingOf(inputs: Map<string, string[]>): Drawing {
  const whole = new graphlib.Graph();
  for (const [name, read] of inputs) {
    whole.setNode(name);
    for (const input of read) whole.setEdge(input, name);
  }
  const parts = graphlib.alg.components(whole).map((names) => arrange(names, inputs));
  const area = parts.reduce((sum, part) => sum + (part.width + GAP) * (part.height + GAP / 3), 0);
  const columnHeight = Math.max(Math.sqrt(area / 1.8), 500);
  const drawing: Drawing = { width: 0, height: 0, places: new Map() };
  let [left, top] = [0, 0];
  for (const part of parts) {
    if (top && top + part.height > columnHeight) [left, top] = [drawing.width + GAP, 0];
    for (const [name, { x, y }] of part.places) drawing.places.set(name, { x: left + x, y: top + y });
    drawing.width = Math.max(drawing.width, left + part.width);
    drawing.height = Math.max(drawing.height, top + part.height);
    top += part.height + GAP / 3;
  }
  return drawing;
}
