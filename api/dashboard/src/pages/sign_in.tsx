import { useState } from "preact/hooks";
import { call, Refusal, session } from "../api";
import { messageOf } from "../hooks";
import { Problem } from "../parts/basics";

export function SignIn() {
  const [token, setToken] = useState("");
  const [error, setError] = useState<string>();
  const submit = async (event: Event) => {
    event.preventDefault();
    try {
      await call("GET", "pipelines?max_results=1", undefined, token.trim());
      session.set(token.trim());
    } catch (failure) {
      setError(
        failure instanceof Refusal && failure.status === 401 ? "That is not the token." : messageOf(failure),
      );
    }
  };
  return (
    <form class="card sign-in" onSubmit={submit}>
      <h1 class="brand">
        <img src="dashboard/icon.svg" alt="" /> Weir
      </h1>
      <label for="token">
        Paste the contents of the file <code>token</code> in the daemon's data folder.
      </label>
      <input
        id="token"
        type="password"
        required
        autofocus
        onInput={(event) => setToken(event.currentTarget.value)}
      />
      <Problem text={error} />
      <button class="primary">Sign in</button>
    </form>
  );
}
