import type { ComponentChildren } from "preact";
import { ago, duration, moment, words } from "../format";

const TONES: Record<string, string> = {
  COMPLETED: "good",
  HEALTHY: "good",
  FAILED: "bad",
  UNHEALTHY: "bad",
  ERROR: "bad",
  WARN: "warn",
  SKIPPED: "warn",
  CANCELED: "warn",
  STOPPED: "warn",
  STOPPING: "warn",
  RUNNING: "busy",
  INITIALIZING: "busy",
  RESETTING: "busy",
  SETTING_UP_TABLES: "busy",
  WAITING_FOR_RESOURCES: "busy",
};

export const toneOf = (state?: string) => TONES[state ?? ""] ?? "idle";

export const Badge = ({ state }: { state: string }) => (
  <span class={`badge ${toneOf(state)}`}>{words(state)}</span>
);

export const Ago = ({ time }: { time?: number }) =>
  time ? <time title={moment(time)}>{ago(time)}</time> : <span class="muted">never</span>;

/** Keeps the layout of a message that quotes its source line. */
export const Problem = ({ text }: { text?: string }) =>
  text ? (
    <pre class="problem" role="alert">
      {text}
    </pre>
  ) : null;

export const Empty = ({ children }: { children: ComponentChildren }) => <p class="empty">{children}</p>;

export const Progress = ({ done, etaMs }: { done: number; etaMs?: number }) => (
  <span class="progress">
    <progress value={done} />
    {Math.floor(done * 100)}%{etaMs === undefined ? "" : ` · ${duration(Math.max(etaMs, 1000))} left`}
  </span>
);

export function Card(props: { title?: string; aside?: ComponentChildren; children: ComponentChildren }) {
  return (
    <section class="card">
      {props.title && (
        <header>
          <h2>{props.title}</h2>
          {props.aside}
        </header>
      )}
      {props.children}
    </section>
  );
}

export const Figure = ({ label, children }: { label: string; children: ComponentChildren }) => (
  <div class="figure">
    <span>{label}</span>
    <strong>{children}</strong>
  </div>
);

export const Search = (props: { what: string; text: string; set: (text: string) => void }) => (
  <input
    type="search"
    placeholder={`Find ${props.what}`}
    aria-label={`Find ${props.what}`}
    value={props.text}
    onInput={(event) => props.set(event.currentTarget.value)}
  />
);

export const matches = (name: string, search: string) =>
  name.toLowerCase().includes(search.trim().toLowerCase());

export function Choice<T extends string>(props: {
  options: readonly T[];
  value: T;
  set: (value: T) => void;
}) {
  return (
    <span class="choice">
      {props.options.map((option) => (
        <button aria-pressed={option === props.value} onClick={() => props.set(option)}>
          {option}
        </button>
      ))}
    </span>
  );
}
