import { useState } from "preact/hooks";
import { get, pipelinePath } from "../api";
import { moment, words } from "../format";
import { useLoad } from "../hooks";
import type { PipelineEvent } from "../model";
import { Badge, Card, Choice, Problem } from "../parts/basics";
import { Grid } from "../parts/grid";

const LEVELS = ["All", "Warnings and errors"] as const;

export function EventsTab({ pipelineId }: { pipelineId: string }) {
  const [level, setLevel] = useState<(typeof LEVELS)[number]>("All");
  const filter = level === "All" ? "" : `&filter=${encodeURIComponent("level in ('WARN', 'ERROR')")}`;
  const path = `${pipelinePath(pipelineId)}/events?max_results=200${filter}`;
  const { value, error } = useLoad(path, () => get<{ events: PipelineEvent[] }>(path), { everyMs: 2000 });
  return (
    <Card title="Latest events" aside={<Choice options={LEVELS} value={level} set={setLevel} />}>
      <Problem text={error} />
      {value && (
        <Grid
          rows={value.events}
          empty="None."
          columns={[
            { title: "Time", cell: (event) => moment(Date.parse(event.timestamp)) },
            { title: "Level", cell: (event) => <Badge state={event.level} /> },
            { title: "Type", cell: (event) => words(event.event_type) },
            {
              title: "Message",
              class: "prose",
              cell: ({ message }) => (message.includes("\n") ? <pre>{message}</pre> : message),
            },
          ]}
        />
      )}
    </Card>
  );
}
