import { useMemo } from "preact/hooks";
import { type Dataset, titleOf } from "../datasets";
import { several, words } from "../format";
import { drawingOf, NODE, type Point } from "../layout";
import { Ago, Progress, toneOf } from "./basics";
import { Canvas } from "./canvas";

function Status({ dataset: { table, run } }: { dataset: Dataset }) {
  if (run?.state === "RUNNING" && run.progress > 0 && run.progress < 1)
    return <Progress done={run.progress} etaMs={run.eta_ms} />;
  const isSettled = !run || ["COMPLETED", "IDLE", "EXCLUDED"].includes(run.state);
  const label = isSettled ? table?.last_job?.strategy : run.state;
  return (
    <span class="status">
      {label && <span class={`tag ${isSettled ? "" : toneOf(run.state)}`}>{words(label)}</span>}
      {table && <Ago time={table.last_job?.end_time} />}
    </span>
  );
}

function curve(from: Point, to: Point): string {
  const [x1, y1, x2, y2] = [from.x + NODE.width, from.y + NODE.height / 2, to.x, to.y + NODE.height / 2];
  return `M${x1},${y1} C${(x1 + x2) / 2},${y1} ${(x1 + x2) / 2},${y2} ${x2},${y2}`;
}

interface Props {
  datasets: Dataset[];
  chosen?: string;
  href: (dataset: Dataset) => string;
}

export function Graph({ datasets, chosen, href }: Props) {
  const shown = new Set(datasets.map((dataset) => dataset.name));
  const shape = datasets.map(
    ({ name, inputs }) => [name, inputs.filter((input) => shown.has(input))] as const,
  );
  const drawing = useMemo(() => drawingOf(new Map(shape)), [JSON.stringify(shape)]);
  const edge = (input: string, { name, run }: Dataset) => {
    const [from, to] = [drawing.places.get(input), drawing.places.get(name)];
    const tone =
      run?.state === "RUNNING" ? "flowing" : chosen === name || chosen === input ? "chosen" : undefined;
    return from && to && <path class={tone} d={curve(from, to)} />;
  };
  return (
    <Canvas drawing={drawing}>
      <svg width={drawing.width} height={drawing.height}>
        {datasets.flatMap((dataset) => dataset.inputs.map((input) => edge(input, dataset)))}
      </svg>
      {datasets.map((dataset) => (
        <a
          key={dataset.name}
          class={`node ${toneOf(dataset.run?.state)} ${dataset.flows.length ? "" : "outside"}`}
          aria-current={dataset.name === chosen ? "true" : undefined}
          href={href(dataset)}
          draggable={false}
          title={dataset.name}
          style={{
            width: `${NODE.width}px`,
            height: `${NODE.height}px`,
            left: `${drawing.places.get(dataset.name)?.x}px`,
            top: `${drawing.places.get(dataset.name)?.y}px`,
          }}
        >
          <strong>{titleOf(dataset)}</strong>
          <span class="status">
            <span>{dataset.kind}</span>
            {dataset.table?.version !== undefined && <b>{several(dataset.table.rows, "row")}</b>}
          </span>
          <Status dataset={dataset} />
        </a>
      ))}
    </Canvas>
  );
}
