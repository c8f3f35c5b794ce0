import { get, pipelinePath, quoted } from "../api";
import { type Dataset, titleOf } from "../datasets";
import { bytes, count, duration, moment, several, words } from "../format";
import { type Loaded, useLoad } from "../hooks";
import type { Table, TableDetails } from "../model";
import { link } from "../route";
import { Ago, Problem } from "./basics";
import { Grid } from "./grid";
import { QueryRows } from "./rows";

export function useDetails(pipelineId: string, table: Table): Loaded<TableDetails> {
  const path = `${pipelinePath(pipelineId)}/tables/${encodeURIComponent(table.name)}`;
  return useLoad(path, () => get<TableDetails>(path), { revision: table.last_job?.end_time });
}

function Contents({
  pipelineId,
  table,
  quarantine,
}: {
  pipelineId: string;
  table: Table;
  quarantine?: Table;
}) {
  const { value: details, error } = useDetails(pipelineId, table);
  const job = table.last_job;
  return (
    <>
      <dl>
        <dt>Holds</dt>
        <dd>
          {count(table.rows)} rows, {bytes(table.bytes)} in {several(table.files, "file")}
        </dd>
        <dt>Refreshed</dt>
        <dd>
          <Ago time={job?.end_time} />
          {job?.end_time && `, in ${duration(job.end_time - job.start_time)} in the ${job.lane} lane`}
        </dd>
        {job?.strategy && (
          <>
            <dt>Strategy</dt>
            <dd>
              <span class="tag">{words(job.strategy)}</span> {job.reason}
            </dd>
          </>
        )}
        {quarantine && quarantine.rows > 0 && (
          <>
            <dt>Quarantine</dt>
            <dd>
              <a href={link("pipelines", pipelineId, "quality", table.name)}>
                {several(quarantine.rows, "row")}
              </a>
            </dd>
          </>
        )}
      </dl>
      <h3>
        Preview <a href={link("sql", table.name)}>Open in SQL</a>
      </h3>
      <QueryRows text={`SELECT * FROM ${quoted(table.name)}`} revision={table.version} />
      <Problem text={error} />
      {details && (
        <>
          <h3>Columns</h3>
          <Grid
            rows={details.columns}
            empty="None."
            columns={[
              { title: "Name", cell: (column) => column.name },
              { title: "Type", class: "prose", cell: (column) => <code>{column.type_text}</code> },
              { title: "Comment", class: "prose", cell: (column) => column.comment },
            ]}
          />
          <h3>Versions</h3>
          <Grid
            rows={details.history.slice(0, 10)}
            empty="None."
            columns={[
              { title: "Version", cell: (commit) => commit.version },
              { title: "Kind", cell: (commit) => commit.kind },
              { title: "Time", cell: (commit) => moment(commit.time) },
            ]}
          />
        </>
      )}
    </>
  );
}

export function TablePanel({ pipelineId, dataset }: { pipelineId: string; dataset: Dataset }) {
  const { table } = dataset;
  return (
    <aside class="card panel">
      <header>
        <h2>{titleOf(dataset)}</h2>
        <a class="close" aria-label="Close" href={link("pipelines", pipelineId)}>
          ×
        </a>
      </header>
      <p class="muted">
        {dataset.kind} {dataset.name}
      </p>
      {dataset.flows[0]?.comment && <p>{dataset.flows[0].comment}</p>}
      <Problem text={dataset.run?.error} />
      {table?.version !== undefined ? (
        <Contents pipelineId={pipelineId} table={table} quarantine={dataset.quarantine} />
      ) : (
        <p>{table ? "It has not been built yet." : <a href={link("sql", dataset.name)}>Open in SQL</a>}</p>
      )}
    </aside>
  );
}
