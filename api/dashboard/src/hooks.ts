import { useEffect, useState } from "preact/hooks";

export interface Loaded<T> {
  value?: T;
  error?: string;
  reload: () => void;
}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

/**
 * Loads when `key` or `revision` changes, and again `everyMs` after each answer while the page is in view.
 * The value of an earlier revision stays until the next is there; that of another key does not.
 */
export function useLoad<T>(
  key: string,
  load: (signal: AbortSignal) => Promise<T>,
  { everyMs, revision }: { everyMs?: number; revision?: unknown } = {},
): Loaded<T> {
  const [state, setState] = useState<{ key?: string; value?: T; error?: string }>({});
  const [turn, setTurn] = useState(0);
  useEffect(() => {
    const abort = new AbortController();
    let timer: number | undefined;
    const run = async (isFirst: boolean) => {
      try {
        if (isFirst || !document.hidden) {
          const value = await load(abort.signal);
          if (!abort.signal.aborted) setState({ key, value });
        }
      } catch (error) {
        if (!abort.signal.aborted)
          setState((old) => ({
            key,
            value: old.key === key ? old.value : undefined,
            error: messageOf(error),
          }));
      }
      if (everyMs && !abort.signal.aborted) timer = setTimeout(() => run(false), everyMs);
    };
    void run(true);
    return () => {
      abort.abort();
      clearTimeout(timer);
    };
  }, [key, everyMs, revision, turn]);
  return { ...(state.key === key ? state : {}), reload: () => setTurn((old) => old + 1) };
}

/** What `read` gives, anew after each such event. */
export function useAfterEvent<T>(target: EventTarget, event: string, read: () => T): T {
  const [value, setValue] = useState(read);
  useEffect(() => {
    const update = () => setValue(read());
    target.addEventListener(event, update);
    update();
    return () => target.removeEventListener(event, update);
  }, [target, event]);
  return value;
}
