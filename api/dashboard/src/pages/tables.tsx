import { useState } from "preact/hooks";
import { type Dataset, lineage, titleOf } from "../datasets";
import { bytes, count, words } from "../format";
import { Ago, Badge, Choice, Empty, matches, Search } from "../parts/basics";
import { Graph } from "../parts/graph";
import { Grid, type GridColumn } from "../parts/grid";
import { TablePanel } from "../parts/table_panel";
import { link } from "../route";

const VIEWS = ["Graph", "List"] as const;
const FILTERS = ["All", "Running", "Failed"] as const;
/** Past this the whole graph is too small to read, and the list is the better start. */
const MOST_DRAWN_AT_FIRST = 60;

const COLUMNS: GridColumn<Dataset>[] = [
  { title: "Table", class: "name", cell: titleOf },
  { title: "Kind", cell: ({ kind }) => kind },
  { title: "State", cell: ({ run }) => run && <Badge state={run.state} /> },
  { title: "Strategy", cell: ({ table }) => words(table?.last_job?.strategy ?? "") },
  { title: "Rows", class: "number", cell: ({ table }) => table && count(table.rows) },
  { title: "Size", class: "number", cell: ({ table }) => table && bytes(table.bytes) },
  { title: "Refreshed", cell: ({ table }) => table && <Ago time={table.last_job?.end_time} /> },
];

interface Props {
  pipelineId: string;
  datasets: Map<string, Dataset>;
  chosen?: string;
}

export function TablesTab({ pipelineId, datasets, chosen }: Props) {
  const [view, setView] = useState<(typeof VIEWS)[number]>(
    datasets.size > MOST_DRAWN_AT_FIRST ? "List" : "Graph",
  );
  const [filter, setFilter] = useState<(typeof FILTERS)[number]>("All");
  const [search, setSearch] = useState("");
  if (!datasets.size) return <Empty>Start an update to see the pipeline's tables.</Empty>;

  const all = [...datasets.values()];
  const found = all.filter(
    (dataset) =>
      matches(titleOf(dataset), search) && (filter === "All" || dataset.run?.state === filter.toUpperCase()),
  );
  const opened = chosen === undefined ? undefined : datasets.get(chosen);
  const focus = opened && found.length > MOST_DRAWN_AT_FIRST ? [opened] : found;
  const drawn = lineage(
    datasets,
    focus.map((dataset) => dataset.name),
  );
  const href = (dataset: Dataset) => link("pipelines", pipelineId, "graph", dataset.name);
  return (
    <div class="split">
      <section class="card">
        <header>
          <Search what="a table" text={search} set={setSearch} />
          <Choice options={FILTERS} value={filter} set={setFilter} />
          <span class="spacer" />
          <Choice options={VIEWS} value={view} set={setView} />
        </header>
        {view === "Graph" && found.length ? (
          <Graph datasets={all.filter((dataset) => drawn.has(dataset.name))} chosen={chosen} href={href} />
        ) : (
          <Grid
            rows={found}
            columns={COLUMNS}
            empty="No table matches."
            href={href}
            isChosen={(row) => row === opened}
          />
        )}
      </section>
      {opened && <TablePanel key={opened.name} pipelineId={pipelineId} dataset={opened} />}
    </div>
  );
}
