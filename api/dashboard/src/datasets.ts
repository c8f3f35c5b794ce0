import { shortName } from "./format";
import type { Flow, FlowState, Table, Update } from "./model";

/** All that is known of one table: its definition, what it holds and its part in the last update. */
export interface Dataset {
  name: string;
  kind: string;
  flows: Flow[];
  inputs: string[];
  table?: Table;
  quarantine?: Table;
  run?: FlowState;
}

const QUARANTINE = "_quarantine";
const KINDS: Record<string, string> = {
  STREAMING_TABLE: "Streaming table",
  MATERIALIZED_VIEW: "Materialized view",
};
/** Of a table's several flows, the one that most deserves a look stands for it. */
const URGENCY = ["FAILED", "RUNNING", "QUEUED", "SKIPPED", "STOPPED", "IDLE", "COMPLETED", "EXCLUDED"];

export function datasetsOf(flows: Flow[], tables: Table[], update?: Update): Map<string, Dataset> {
  const datasets = new Map<string, Dataset>();
  const named = (name: string, kind: string) => {
    const dataset = datasets.get(name) ?? { name, kind, flows: [], inputs: [] };
    datasets.set(name, dataset);
    return dataset;
  };
  for (const flow of flows) named(flow.table, KINDS[flow.type] ?? "View").flows.push(flow);
  const ownerOf = (name: string) =>
    name.endsWith(QUARANTINE) ? datasets.get(name.slice(0, -QUARANTINE.length)) : undefined;
  for (const table of tables) {
    const owner = ownerOf(table.name);
    if (owner) owner.quarantine = table;
    else named(table.name, "Inactive table").table = table;
  }
  for (const dataset of [...datasets.values()]) {
    const read = dataset.flows.flatMap((flow) => flow.inputs).map((input) => ownerOf(input)?.name ?? input);
    dataset.inputs = [...new Set(read)];
    for (const input of dataset.inputs) named(input, "Outside table");
  }
  for (const run of update?.flows ?? []) {
    const dataset = datasets.get(run.table);
    if (dataset && (!dataset.run || URGENCY.indexOf(run.state) < URGENCY.indexOf(dataset.run.state)))
      dataset.run = run;
  }
  return datasets;
}

export const titleOf = (dataset: Dataset) => (dataset.table ? shortName(dataset.name) : dataset.name);

/** The named datasets, and all that they read or that read them, however indirectly. */
export function lineage(datasets: Map<string, Dataset>, names: string[]): Set<string> {
  const readers = new Map<string, string[]>([...datasets.keys()].map((name) => [name, []]));
  for (const dataset of datasets.values())
    for (const input of dataset.inputs) readers.get(input)?.push(dataset.name);
  const reach = (next: (name: string) => string[] | undefined) => {
    const reached = new Set(names);
    for (const name of reached) for (const other of next(name) ?? []) reached.add(other);
    return reached;
  };
  return new Set([...reach((name) => datasets.get(name)?.inputs), ...reach((name) => readers.get(name))]);
}
