import { useState } from "preact/hooks";
import { get, pipelinePath } from "../api";
import { bytes, count, duration, moment, words } from "../format";
import { useLoad } from "../hooks";
import type { Job, Update } from "../model";
import { Bars } from "../parts/bars";
import { Badge, Card, Problem } from "../parts/basics";
import { Grid, type GridColumn } from "../parts/grid";
import { link } from "../route";

const took = (start: number, end = Date.now()) => end - start;

const kindOf = (update: Update) =>
  update.validate_only
    ? "validation"
    : update.continuous
      ? "continuous"
      : update.full_refresh || update.full_refresh_selection?.length
        ? "full refresh"
        : "refresh";

const UPDATE_COLUMNS: GridColumn<Update>[] = [
  { title: "Started", cell: (update) => moment(update.creation_time) },
  { title: "State", cell: (update) => <Badge state={update.state} /> },
  { title: "Kind", cell: (update) => <span title={words(update.cause)}>{kindOf(update)}</span> },
  { title: "Took", class: "number", cell: (update) => duration(took(update.creation_time, update.end_time)) },
];

const JOB_COLUMNS: GridColumn<Job>[] = [
  { title: "Flow", class: "name", cell: (job) => job.flow },
  { title: "Lane", cell: (job) => <span class={`tag ${job.lane}`}>{job.lane}</span> },
  {
    title: "How and why",
    class: "prose",
    cell: (job) => (
      <>
        {job.state === "COMPLETED" ? <b>{words(job.strategy ?? "")}</b> : <Badge state={job.state} />}{" "}
        <span class="muted">{job.reason}</span>
      </>
    ),
  },
  { title: "Rows in", class: "number", cell: (job) => count(job.rows_in) },
  { title: "Rows out", class: "number", cell: (job) => count(job.rows_out) },
  { title: "Memory", class: "number", cell: (job) => bytes(job.peak_memory_bytes) },
  { title: "Took", class: "number", cell: (job) => duration(took(job.start_time, job.end_time)) },
];

function Durations({ updates }: { updates: Update[] }) {
  const ended = updates.filter((update) => update.end_time).toReversed();
  const series = Object.entries({ COMPLETED: "good", FAILED: "bad", CANCELED: "warn" }).map(
    ([state, tone]) => ({
      label: words(state),
      tone,
      data: ended.map((update) =>
        update.state === state ? took(update.creation_time, update.end_time) : null,
      ),
    }),
  );
  const labels = ended.map((update) => moment(update.creation_time));
  return (
    <Bars description="How long each update took" labels={labels} series={series} format={duration} stacked />
  );
}

export function UpdatesTab({
  pipelineId,
  latest,
  chosen,
}: {
  pipelineId: string;
  latest?: Update;
  chosen?: string;
}) {
  const [token, setToken] = useState<string>();
  const path = `${pipelinePath(pipelineId)}/updates?max_results=20${token ? `&page_token=${encodeURIComponent(token)}` : ""}`;
  const { value: page, error } = useLoad(
    path,
    () => get<{ updates: Update[]; next_page_token?: string }>(path),
    {
      revision: `${latest?.update_id} ${latest?.state}`,
    },
  );
  if (!page) return <Problem text={error} />;
  const updates = page.updates.map((update) => (update.update_id === latest?.update_id ? latest : update));
  const opened = updates.find((update) => update.update_id === chosen) ?? updates[0];
  const paging = (
    <span class="choice">
      <button disabled={!token} onClick={() => setToken(undefined)}>
        Newest
      </button>
      <button disabled={!page.next_page_token} onClick={() => setToken(page.next_page_token)}>
        Older
      </button>
    </span>
  );
  return (
    <div class="columns">
      <Card title="History" aside={paging}>
        {updates.length > 1 && <Durations updates={updates} />}
        <Grid
          rows={updates}
          columns={UPDATE_COLUMNS}
          empty="The pipeline has never been started."
          href={(update) => link("pipelines", pipelineId, "updates", update.update_id)}
          isChosen={(update) => update === opened}
        />
      </Card>
      {opened && (
        <Card
          title={`Update of ${moment(opened.creation_time)}`}
          aside={<code class="muted">{opened.update_id}</code>}
        >
          {opened.errors?.slice(0, 20).map((text) => (
            <Problem text={text} />
          ))}
          <Grid rows={opened.jobs} columns={JOB_COLUMNS} empty="It ran no job." />
        </Card>
      )}
    </div>
  );
}
