import { useEffect, useState } from "preact/hooks";
import { quoted, runQuery } from "../api";
import { duration, several } from "../format";
import { messageOf } from "../hooks";
import type { Statement } from "../model";
import { Card, Problem } from "../parts/basics";
import { Rows } from "../parts/rows";

const MOST_ROWS = 1000;
const DRAFT_KEY = "weir.draft";

export function SqlPage({ table }: { table?: string }) {
  const [text, setText] = useState(
    table ? `SELECT * FROM ${quoted(table)} LIMIT 100` : (sessionStorage.getItem(DRAFT_KEY) ?? ""),
  );
  const [running, setRunning] = useState<AbortController>();
  const [outcome, setOutcome] = useState<{ statement?: Statement; ms?: number; error?: string }>({});
  useEffect(() => () => running?.abort(), [running]);
  const run = async () => {
    if (running || !text.trim()) return;
    const abort = new AbortController();
    const start = performance.now();
    sessionStorage.setItem(DRAFT_KEY, text);
    setRunning(abort);
    try {
      setOutcome({ statement: await runQuery(text, MOST_ROWS, abort.signal), ms: performance.now() - start });
    } catch (error) {
      setOutcome({ error: messageOf(error) });
    }
    setRunning(undefined);
  };
  const { statement, ms = 0 } = outcome;
  const rows = several(statement?.result?.data_array?.length ?? 0, "row");
  return (
    <main>
      <h1>SQL</h1>
      <section class="card editor">
        <textarea
          aria-label="Query"
          placeholder="SELECT * FROM orders LIMIT 10"
          spellcheck={false}
          autofocus
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
          onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run()}
        />
        <div class="controls">
          <span class="muted spacer">Spark SQL, read-only. Ctrl+Enter runs it.</span>
          {running && <button onClick={() => running.abort()}>Cancel</button>}
          <button class="primary" disabled={!!running} onClick={run}>
            Run
          </button>
        </div>
      </section>
      <Problem text={outcome.error} />
      {statement && (
        <Card
          title={statement.manifest?.truncated ? `The first ${rows}` : rows}
          aside={<span class="muted">{duration(ms)}</span>}
        >
          <Rows statement={statement} />
        </Card>
      )}
    </main>
  );
}
