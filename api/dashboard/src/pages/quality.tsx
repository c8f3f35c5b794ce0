import { quoted } from "../api";
import { type Dataset, titleOf } from "../datasets";
import { count, moment, several, share, words } from "../format";
import type { Counts, Table } from "../model";
import { Bars } from "../parts/bars";
import { Card, Empty, Problem } from "../parts/basics";
import { Grid } from "../parts/grid";
import { QueryRows } from "../parts/rows";
import { useDetails } from "../parts/table_panel";
import { link } from "../route";

const TONES = ["accent", "warn", "heavy", "bad", "good", "muted"];

const sum = (counts: Counts[], member: "passed_records" | "failed_records") =>
  counts.reduce((total, item) => total + item[member], 0);

const failing = (counts: Counts[]) => {
  const failed = sum(counts, "failed_records");
  return counts.length ? share(failed, failed + sum(counts, "passed_records")) : "";
};

function Expectations({
  pipelineId,
  dataset,
  table,
}: {
  pipelineId: string;
  dataset: Dataset;
  table: Table;
}) {
  const { value: details, error } = useDetails(pipelineId, table);
  if (!details) return <Problem text={error} />;
  const jobs = details.quality.toReversed();
  const expectations = dataset.flows[0]?.expectations ?? [];
  const countsOf = (name: string) =>
    jobs.flatMap((job) => job.expectations.filter((counts) => counts.name === name));
  const series = expectations.map(({ name }, index) => ({
    label: name,
    tone: TONES[index % TONES.length] ?? "",
    data: jobs.map((job) => {
      const counts = job.expectations.find((other) => other.name === name);
      return counts ? counts.failed_records / (counts.failed_records + counts.passed_records) : null;
    }),
  }));
  return (
    <Card
      title={`Expectations of ${titleOf(dataset)}`}
      aside={<span class="muted">share of rows that failed, in the last {several(jobs.length, "job")}</span>}
    >
      {jobs.length > 0 && (
        <Bars
          description="The share of rows that failed each expectation, job by job"
          labels={jobs.map((job) => moment(job.time))}
          series={series}
          format={(value) => share(value, 1)}
        />
      )}
      <Grid
        rows={expectations}
        empty="The table has no expectations."
        columns={[
          { title: "Name", class: "name", cell: ({ name }) => name },
          { title: "Condition", class: "prose", cell: ({ condition }) => <code>{condition}</code> },
          { title: "On violation", cell: ({ action }) => words(action) },
          {
            title: "Passed",
            class: "number",
            cell: ({ name }) => count(sum(countsOf(name), "passed_records")),
          },
          {
            title: "Failed",
            class: "number",
            cell: ({ name }) => count(sum(countsOf(name), "failed_records")),
          },
          { title: "Share", class: "number", cell: ({ name }) => failing(countsOf(name)) },
        ]}
      />
    </Card>
  );
}

const Quarantine = ({ table }: { table: Table }) => (
  <Card
    title={`Quarantine: ${several(table.rows, "row")}`}
    aside={<a href={link("sql", table.name)}>Open in SQL</a>}
  >
    <QueryRows
      text={`SELECT quarantined_at, reason, record, source_file, line FROM ${quoted(table.name)} ORDER BY 1 DESC`}
      revision={table.version}
    />
  </Card>
);

interface Props {
  pipelineId: string;
  datasets: Map<string, Dataset>;
  chosen?: string;
}

export function QualityTab({ pipelineId, datasets, chosen }: Props) {
  const checked = [...datasets.values()].filter(
    (dataset) => dataset.quarantine?.rows || dataset.flows[0]?.expectations.length,
  );
  const opened = checked.find((dataset) => dataset.name === chosen) ?? checked[0];
  if (!opened) return <Empty>No table has expectations or quarantined rows.</Empty>;
  return (
    <div class="columns">
      <Card title="Tables">
        <Grid
          rows={checked}
          empty=""
          href={(dataset) => link("pipelines", pipelineId, "quality", dataset.name)}
          isChosen={(dataset) => dataset === opened}
          columns={[
            { title: "Table", class: "name", cell: titleOf },
            {
              title: "Failed checks, last job",
              class: "number",
              cell: ({ table }) => failing(table?.expectations ?? []),
            },
            { title: "Quarantined", class: "number", cell: ({ quarantine }) => count(quarantine?.rows ?? 0) },
          ]}
        />
      </Card>
      <div class="stack" key={opened.name}>
        {opened.table && <Expectations pipelineId={pipelineId} dataset={opened} table={opened.table} />}
        {opened.quarantine && opened.quarantine.rows > 0 && <Quarantine table={opened.quarantine} />}
      </div>
    </div>
  );
}
