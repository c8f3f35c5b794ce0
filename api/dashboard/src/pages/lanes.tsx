import { useState } from "preact/hooks";
import { get } from "../api";
import { bytes, clock, duration, several, shortName, words } from "../format";
import { useLoad } from "../hooks";
import type { LaneJob, Lanes } from "../model";
import { Card, Choice, Problem, Progress } from "../parts/basics";
import { Grid, type GridColumn } from "../parts/grid";
import { link } from "../route";

const SPANS = { "15 s": 15, "1 min": 60, "10 min": 600, "1 h": 3600 };
type Span = keyof typeof SPANS;

const subject = (job: LaneJob) =>
  job.kind === "flow" ? job.flow : job.table ? `upkeep of ${shortName(job.table)}` : job.kind;

/** Puts each job into the first slot that was free when it began. */
function tracksOf(jobs: LaneJob[], slots: number): LaneJob[][] {
  const tracks: LaneJob[][] = Array.from({ length: slots }, () => []);
  for (const job of jobs.toSorted((a, b) => (a.start_time ?? 0) - (b.start_time ?? 0))) {
    const free = tracks.find(
      (track) => !track.length || (track.at(-1)?.end_time ?? Infinity) <= (job.start_time ?? 0),
    );
    if (free) free.push(job);
    else tracks.push([job]);
  }
  return tracks;
}

function Bar({ job, from, to }: { job: LaneJob; from: number; to: number }) {
  const [start, end] = [job.start_time ?? to, job.end_time ?? to];
  const percent = (time: number) => (100 * (Math.max(time, from) - from)) / (to - from);
  const width = percent(end) - percent(start);
  const facts = [job.pipeline_name, subject(job), words(job.strategy ?? job.state), duration(end - start)];
  return (
    <a
      class={`bar ${job.lane} ${job.state.toLowerCase()}`}
      href={job.pipeline_id && link("pipelines", job.pipeline_id, "graph", job.table ?? "")}
      style={{ left: `${percent(start)}%`, width: `${width}%` }}
      title={`${facts.filter(Boolean).join(" · ")}\n${job.reason ?? ""}`}
    >
      {width > 3 && <span>{subject(job)}</span>}
    </a>
  );
}

function Timeline({ lanes, seconds }: { lanes: Lanes; seconds: number }) {
  const from = lanes.time - seconds * 1000;
  const begun = lanes.jobs.filter((job) => job.start_time);
  return (
    <div class="timeline">
      {lanes.lanes.map((lane) => (
        <>
          <div>
            <strong>{lane.name}</strong>
            <span class="muted">
              {several(lane.slots, "slot")} of {bytes(lane.slot_bytes)}
            </span>
          </div>
          <div class="tracks">
            {tracksOf(
              begun.filter((job) => job.lane === lane.name),
              lane.slots,
            ).map((track) => (
              <div class="track">
                {track.map((job) => (
                  <Bar job={job} from={from} to={lanes.time} />
                ))}
              </div>
            ))}
          </div>
        </>
      ))}
      <div />
      <div class="axis">
        {[0, 1, 2, 3, 4, 5].map((step) => (
          <span>{step === 5 ? "now" : clock(from + step * seconds * 200)}</span>
        ))}
      </div>
    </div>
  );
}

const JOB_COLUMNS: GridColumn<LaneJob>[] = [
  { title: "Job", class: "name", cell: subject },
  { title: "Pipeline", cell: (job) => job.pipeline_name },
  { title: "Lane", cell: (job) => <span class={`tag ${job.lane}`}>{job.lane}</span> },
  { title: "Why this lane", class: "prose", cell: (job) => job.reason },
];

export function LanesPage() {
  const [span, setSpan] = useState<Span>("1 min");
  const path = `lanes?last=${SPANS[span]}s`;
  const { value: lanes, error } = useLoad("lanes", () => get<Lanes>(path), { everyMs: 1000, revision: span });
  return (
    <main>
      <h1>Lanes</h1>
      <Problem text={error} />
      {lanes && (
        <>
          <Card
            title="Timeline"
            aside={<Choice options={Object.keys(SPANS) as Span[]} value={span} set={setSpan} />}
          >
            <Timeline lanes={lanes} seconds={SPANS[span]} />
          </Card>
          <Card title="Running">
            <Grid
              rows={lanes.jobs.filter((job) => job.state === "RUNNING")}
              empty="Nothing is running."
              columns={[
                ...JOB_COLUMNS,
                { title: "Progress", cell: (job) => (job.progress ? <Progress done={job.progress} /> : "") },
                {
                  title: "For",
                  class: "number",
                  cell: (job) => duration(lanes.time - (job.start_time ?? 0)),
                },
              ]}
            />
          </Card>
          <Card title="Waiting">
            <Grid
              rows={lanes.jobs.filter((job) => job.state === "QUEUED")}
              empty="Nothing waits for a slot."
              columns={[...JOB_COLUMNS, { title: "Waits for", class: "prose", cell: (job) => job.waits_for }]}
            />
          </Card>
        </>
      )}
    </main>
  );
}
