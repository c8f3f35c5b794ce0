import { useState } from "preact/hooks";
import { get, pipelinePath } from "../api";
import { datasetsOf } from "../datasets";
import { bytes, duration, several } from "../format";
import { useLoad } from "../hooks";
import type { Flow, FlowState, Pipeline, Table, Update } from "../model";
import { Ago, Badge, Problem, Progress } from "../parts/basics";
import { Controls } from "../parts/controls";
import { link } from "../route";
import { EventsTab } from "./events";
import { QualityTab } from "./quality";
import { TablesTab } from "./tables";
import { UpdatesTab } from "./updates";

const TABS = { graph: "Tables", updates: "Updates", quality: "Data quality", events: "Events" };

async function loadStatus(path: string): Promise<{ pipeline: Pipeline; tables: Table[]; update?: Update }> {
  const pipeline = await get<Pipeline>(path);
  const [last] = pipeline.latest_updates;
  const update = last && (await get<{ update: Update }>(`${path}/updates/${last.update_id}`)).update;
  const { tables } = await get<{ tables: Table[] }>(`${path}/tables`);
  return { pipeline, tables, update };
}

/** A continuous update is never done, so it tells what its flows are doing instead. */
function tally(flows: FlowState[]): string {
  return ["RUNNING", "QUEUED", "IDLE", "FAILED"]
    .map((state) => [flows.filter((flow) => flow.state === state).length, state.toLowerCase()] as const)
    .filter(([count]) => count > 0)
    .map(([count, state]) => `${String(count)} ${state}`)
    .join(", ");
}

function Activity({ update }: { update: Update }) {
  const flows = update.flows.filter((flow) => flow.state !== "EXCLUDED");
  const settled = flows.filter((flow) => flow.state !== "QUEUED" && flow.state !== "RUNNING");
  const kind = update.continuous ? "Continuous" : update.full_refresh ? "Full refresh" : "Update";
  const done = `${String(settled.length)} of ${several(flows.length, "flow")} done`;
  const long = flows.filter((flow) => flow.state === "RUNNING" && flow.progress > 0 && flow.progress < 1);
  return (
    <div class="activity">
      <span>
        <b>{kind}</b> for {duration(Date.now() - update.creation_time)}:{" "}
        {(update.continuous && tally(flows)) || done}
      </span>
      {long.slice(0, 3).map((flow) => (
        <span class="running">
          {flow.name} <Progress done={flow.progress} etaMs={flow.eta_ms} />
        </span>
      ))}
    </div>
  );
}

export function PipelinePage({ id, tab, item }: { id: string; tab: string; item?: string }) {
  const path = pipelinePath(id);
  const [refusal, setRefusal] = useState<string>();
  const status = useLoad(path, () => loadStatus(path), { everyMs: 1000 });
  const { pipeline, tables = [], update } = status.value ?? {};
  const revision = `${update?.update_id} ${update?.state}`;
  const graph = useLoad(path, () => get<{ flows: Flow[] }>(`${path}/graph`), { revision });
  if (!pipeline)
    return (
      <main>
        <Problem text={status.error} />
      </main>
    );
  const datasets = datasetsOf(graph.value?.flows ?? [], tables, update);
  return (
    <main class={tab === "graph" ? "filling" : undefined}>
      <div class="heading">
        <div>
          <h1>
            {pipeline.name} <Badge state={update && !update.end_time ? update.state : pipeline.health} />
            {pipeline.spec?.continuous && <span class="tag">continuous</span>}
          </h1>
          <p class="muted">
            {several([...datasets.values()].filter((dataset) => dataset.table).length, "table")} ·{" "}
            {bytes(tables.reduce((sum, table) => sum + table.bytes, 0))} · last started{" "}
            <Ago time={update?.creation_time} />
            {update?.end_time && `, took ${duration(update.end_time - update.creation_time)}`}
          </p>
        </div>
        <Controls
          pipeline={pipeline}
          done={(error) => {
            setRefusal(error);
            status.reload();
          }}
        />
      </div>
      <Problem
        text={refusal ?? status.error ?? graph.error ?? (tab === "graph" ? update?.errors?.[0] : undefined)}
      />
      <nav class="tabs">
        {Object.entries(TABS).map(([name, title]) => (
          <a href={link("pipelines", id, name)} aria-current={name === tab ? "page" : undefined}>
            {title}
          </a>
        ))}
        {update && !update.end_time && <Activity update={update} />}
      </nav>
      {tab === "graph" && graph.value && <TablesTab pipelineId={id} datasets={datasets} chosen={item} />}
      {tab === "updates" && <UpdatesTab pipelineId={id} latest={update} chosen={item} />}
      {tab === "quality" && <QualityTab pipelineId={id} datasets={datasets} chosen={item} />}
      {tab === "events" && <EventsTab pipelineId={id} />}
    </main>
  );
}
