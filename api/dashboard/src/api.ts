import type { Statement } from "./model";

const TOKEN_KEY = "weir.token";

export const session = {
  token: () => sessionStorage.getItem(TOKEN_KEY),
  set(token: string | null) {
    if (token === null) sessionStorage.removeItem(TOKEN_KEY);
    else sessionStorage.setItem(TOKEN_KEY, token);
    dispatchEvent(new Event("session"));
  },
};

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** `path` is relative, so that the page also works below a proxy's prefix. */
export async function call<T>(
  method: string,
  path: string,
  body?: object,
  token = session.token(),
): Promise<T> {
  const response = await fetch(`api/2.0/${path}`, {
    method,
    headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
  }).catch(() => {
    throw new Error("The daemon does not answer.");
  });
  const reply = await response.json();
  if (response.ok) return reply;
  if (response.status === 401 && token === session.token()) session.set(null);
  throw new Refusal(response.status, reply.message);
}

export const get = <T>(path: string) => call<T>("GET", path);

export const pipelinePath = (id: string) => `pipelines/${encodeURIComponent(id)}`;

export const quoted = (table: string) =>
  table
    .split(".")
    .map((part) => `\`${part.replaceAll("`", "``")}\``)
    .join(".");

/** Runs a query to its end, unless `signal` gives it up, and then frees its result. */
export async function runQuery(text: string, rowLimit: number, signal: AbortSignal): Promise<Statement> {
  const request = { statement: text, row_limit: rowLimit, wait_timeout: "0s" };
  let statement = await call<Statement>("POST", "sql/statements", request);
  const path = `sql/statements/${statement.statement_id}`;
  try {
    while (!signal.aborted && ["PENDING", "RUNNING"].includes(statement.status.state))
      statement = await get<Statement>(`${path}?wait=1s`);
  } finally {
    await call("DELETE", path);
  }
  if (statement.status.state !== "SUCCEEDED")
    throw new Error(statement.status.error?.message ?? "The query was canceled.");
  return statement;
}
