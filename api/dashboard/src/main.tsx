import { render } from "preact";
import { session } from "./api";
import { useAfterEvent } from "./hooks";
import { LanesPage } from "./pages/lanes";
import { PipelinePage } from "./pages/pipeline";
import { PipelinesPage } from "./pages/pipelines";
import { SignIn } from "./pages/sign_in";
import { SqlPage } from "./pages/sql";
import { link, useRoute } from "./route";
import { applyTheme, switchTheme, useTheme } from "./theme";
import "./styles/base.css";
import "./styles/graph.css";
import "./styles/lanes.css";
import "./styles/parts.css";

const SECTIONS = { pipelines: "Pipelines", lanes: "Lanes", sql: "SQL" };

function Page({ route: [section, id, tab, item] }: { route: string[] }) {
  if (section === "lanes") return <LanesPage />;
  if (section === "sql") return <SqlPage key={id} table={id} />;
  return id ? <PipelinePage key={id} id={id} tab={tab ?? "graph"} item={item} /> : <PipelinesPage />;
}

function App() {
  const token = useAfterEvent(window, "session", session.token);
  const route = useRoute();
  const theme = useTheme();
  if (token === null) return <SignIn />;
  return (
    <>
      <header class="top">
        <a class="brand" href={link("pipelines")}>
          <img src="dashboard/icon.svg" alt="" /> Weir
        </a>
        <nav>
          {Object.entries(SECTIONS).map(([section, title]) => (
            <a href={link(section)} aria-current={section === (route[0] || "pipelines") ? "page" : undefined}>
              {title}
            </a>
          ))}
        </nav>
        <button class="quiet" onClick={switchTheme}>
          {theme === "dark" ? "Light" : "Dark"} theme
        </button>
        <button class="quiet" onClick={() => session.set(null)}>
          Sign out
        </button>
      </header>
      <Page route={route} />
    </>
  );
}

applyTheme();
render(<App />, document.body);
