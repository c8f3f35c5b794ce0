import { runQuery } from "../api";
import { useLoad } from "../hooks";
import type { Statement } from "../model";
import { Empty, Problem } from "./basics";
import { Grid } from "./grid";

const NUMERIC = ["BYTE", "SHORT", "INT", "LONG", "FLOAT", "DOUBLE", "DECIMAL"];
const MOST_CHARACTERS = 2000;

function Cell({ text }: { text?: string | null }) {
  if (text === null || text === undefined) return <span class="muted">NULL</span>;
  return (
    <span title={text.length > 40 ? text.slice(0, MOST_CHARACTERS) : undefined}>
      {text.slice(0, MOST_CHARACTERS)}
    </span>
  );
}

export const Rows = ({ statement }: { statement: Statement }) => (
  <div class="rows">
    <Grid
      rows={statement.result?.data_array ?? []}
      empty="No rows."
      columns={(statement.manifest?.schema.columns ?? []).map((column, index) => ({
        title: (
          <>
            {column.name} <small title={column.type_text}>{column.type_text.split("<")[0]}</small>
          </>
        ),
        class: NUMERIC.includes(column.type_name) ? "number" : undefined,
        cell: (row: (string | null)[]) => <Cell text={row[index]} />,
      }))}
    />
  </div>
);

/** A query's first rows, anew for each `revision`. */
export function QueryRows({ text, revision }: { text: string; revision?: unknown }) {
  const { value, error } = useLoad(text, (signal) => runQuery(`${text} LIMIT 50`, 50, signal), { revision });
  if (error) return <Problem text={error} />;
  return value ? <Rows statement={value} /> : <Empty>Reading…</Empty>;
}
