import { useState } from "preact/hooks";
import { get } from "../api";
import { count, moment, words } from "../format";
import { useLoad } from "../hooks";
import type { Lanes, Pipeline } from "../model";
import { Ago, Badge, Card, Figure, matches, Problem, Search, toneOf } from "../parts/basics";
import { Grid } from "../parts/grid";
import { link } from "../route";

async function allPipelines(query = "order_by=name+asc"): Promise<Pipeline[]> {
  const page = await get<{ statuses: Pipeline[]; next_page_token?: string }>(
    `pipelines?max_results=100&${query}`,
  );
  const token = page.next_page_token;
  return token
    ? page.statuses.concat(await allPipelines(`page_token=${encodeURIComponent(token)}`))
    : page.statuses;
}

const Recent = ({ pipeline }: { pipeline: Pipeline }) => (
  <span class="recent">
    {pipeline.latest_updates.toReversed().map((update) => (
      <i
        class={toneOf(update.state)}
        title={`${words(update.state)}, ${moment(Date.parse(update.creation_time))}`}
      />
    ))}
  </span>
);

export function PipelinesPage() {
  const [search, setSearch] = useState("");
  const { value, error } = useLoad(
    "pipelines",
    () => Promise.all([allPipelines(), get<Lanes>("lanes?last=0s")]),
    { everyMs: 2000 },
  );
  const [pipelines, lanes] = value ?? [];
  return (
    <main>
      <h1>Pipelines</h1>
      <Problem text={error} />
      {pipelines && lanes && (
        <>
          <div class="figures">
            <Figure label="Running">
              {count(pipelines.filter((pipeline) => pipeline.state === "RUNNING").length)}
              <small> of {count(pipelines.length)}</small>
            </Figure>
            <Figure label="Unhealthy">
              {count(pipelines.filter((pipeline) => pipeline.health !== "HEALTHY").length)}
            </Figure>
            {lanes.lanes.map((lane) => (
              <Figure label={`${lane.name} lane`}>
                {lane.running}
                <small>
                  {" "}
                  of {lane.slots} busy, {count(lane.waiting)} waiting
                </small>
              </Figure>
            ))}
          </div>
          <Card title="All pipelines" aside={<Search what="a pipeline" text={search} set={setSearch} />}>
            <Grid
              rows={pipelines.filter((pipeline) => matches(pipeline.name, search))}
              empty={
                search
                  ? "No pipeline has such a name."
                  : "No pipelines yet. Add one with “weir deploy FOLDER”."
              }
              href={(pipeline) => link("pipelines", pipeline.pipeline_id)}
              columns={[
                { title: "Name", class: "name", cell: (pipeline) => pipeline.name },
                { title: "Health", cell: (pipeline) => <Badge state={pipeline.health} /> },
                { title: "State", cell: (pipeline) => <Badge state={pipeline.state} /> },
                { title: "Recent updates", cell: (pipeline) => <Recent pipeline={pipeline} /> },
                {
                  title: "Last started",
                  cell: ({ latest_updates: [last] }) => <Ago time={last && Date.parse(last.creation_time)} />,
                },
              ]}
            />
          </Card>
        </>
      )}
    </main>
  );
}
