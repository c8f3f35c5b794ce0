import { useRef, useState } from "preact/hooks";
import { call, pipelinePath } from "../api";
import { messageOf } from "../hooks";
import type { Pipeline } from "../model";

interface Props {
  pipeline: Pipeline;
  /** Told the outcome of each request. */
  done: (error?: string) => void;
}

export function Controls({ pipeline, done }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [isBusy, setBusy] = useState(false);
  const post = async (action: string, body: object) => {
    dialog.current?.close();
    setBusy(true);
    done(
      await call("POST", `${pipelinePath(pipeline.pipeline_id)}/${action}`, body).then(
        () => undefined,
        messageOf,
      ),
    );
    setBusy(false);
  };
  const start = (fullRefresh: boolean) =>
    post("updates", { cause: "USER_ACTION", full_refresh: fullRefresh });
  const isRunning = pipeline.state === "RUNNING";
  return (
    <div class="controls">
      <button disabled={isBusy || isRunning} onClick={() => dialog.current?.showModal()}>
        Full refresh
      </button>
      <button disabled={isBusy || !isRunning} onClick={() => post("stop", {})}>
        Stop
      </button>
      <button class="primary" disabled={isBusy || isRunning} onClick={() => start(false)}>
        Start
      </button>
      <dialog ref={dialog}>
        <h2>Rebuild every table of {pipeline.name}?</h2>
        <p>
          Each table is built again from what its sources hold now, in the heavy lane. Readers see the old
          rows until the new ones are complete. Other pipelines that stream from these tables will need a full
          refresh too.
        </p>
        <div class="controls">
          <button onClick={() => dialog.current?.close()}>Cancel</button>
          <button class="danger" onClick={() => start(true)}>
            Rebuild
          </button>
        </div>
      </dialog>
    </div>
  );
}
