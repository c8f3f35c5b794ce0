"""The dashboard, driven in headless Chromium."""

import pytest

from page import Page, start_browser
from sources import ENDLESS, ENDLESS_ROWS, NUMBERS, TOTAL, stream, view

MARKUP = "<img src=x onerror=document.title=1><b>bold</b>"


@pytest.fixture(scope="module")
def browser():
    with start_browser() as started:
        yield started


@pytest.fixture
def page(browser, daemon):
    page = Page(browser, daemon)
    page.sign_in()
    yield page
    fetched = browser.execute_script("return performance.getEntriesByType('resource').map((r) => r.name)")
    assert [url for url in fetched if not url.startswith(daemon.address)] == []
    browser.get("about:blank")
    assert [
        entry for entry in browser.get_log("browser") if entry["source"] in ("javascript", "security")
    ] == []


def test_it_shows_nothing_without_the_token(browser, daemon, write):
    daemon.define(write(NUMBERS))
    page = Page(browser, daemon)
    page.sign_in("wrong")
    page.find("[role=alert]", "That is not the token.")
    page.sign_in()
    page.find("td", "demo")
    page.click("button", "Sign out")
    page.find("#token")
    assert page.texts("td") == []


def test_an_update_is_started_followed_and_rebuilt(page, daemon, write):
    sources = write(NUMBERS + TOTAL)
    sources.add([1, 2, 3])
    pipeline = daemon.define(sources)
    page.click("td a", "demo")
    page.click("button", "Start")
    assert "snapshot" in page.find(".node.good", "3 rows").text
    page.find(".node.good", "total")
    assert len(page.all(".sheet path")) == 1

    sources.add([4])
    page.click("button", "Start")
    page.click(".node", "merge")
    page.until(lambda: page.texts(".panel .rows td") == ["4", "10"])

    page.click("button", "Full refresh")
    page.click("dialog[open] button", "Cancel")
    page.click("button", "Full refresh")
    page.click("dialog[open] button", "Rebuild")
    page.click(".tabs a", "Updates")
    page.find("td", "full refresh")
    updates = daemon.call("GET", f"{pipeline.route}/updates")["updates"]
    assert [update["full_refresh"] for update in updates] == [True, False, False]


def test_the_lanes_say_what_waits_and_why_until_it_is_stopped(page, daemon, write):
    sources = write(NUMBERS + ENDLESS)
    sources.add(range(ENDLESS_ROWS))
    pipeline = daemon.define(sources)
    update_id = pipeline.start()
    page.go("lanes")
    page.find(".bar.heavy.running[title*=endless]")
    daemon.define(write(view("patient", "SELECT 1 AS n"), "other")).start()
    assert "patient" in page.find("tr", "the heavy lane, where endless is running").text
    page.go("pipelines", pipeline.id)
    page.find(".node.busy", "endless")
    page.click("button", "Stop")
    assert pipeline.wait(update_id)["state"] == "CANCELED"


def test_markup_stays_text(page, daemon, write):
    rows = "STREAM read_files('${input}', format => 'json', schema => 'text STRING, n INT')"
    clauses = f"(CONSTRAINT `{MARKUP}` EXPECT (n > 0) ON VIOLATION DROP ROW) COMMENT '{MARKUP}'"
    sources = write(stream("notes", f"SELECT * FROM {rows}", clauses))
    sources.add_rows([{"text": MARKUP, "n": 1}, {"text": MARKUP, "n": 0}])
    pipeline = daemon.create(MARKUP, sources.root, {"input": sources.input})
    pipeline.update()

    def shows_markup(*selectors):
        for selector in selectors:
            page.find(selector, MARKUP)
        assert (page.all("main img"), page.browser.title) == ([], "Weir")
        assert "bold" not in page.texts("b")

    shows_markup("td")
    page.go("pipelines", pipeline.id, "graph", "main.default.notes")
    shows_markup("h1", ".panel p", ".rows td")
    page.click(".tabs a", "Data quality")
    shows_markup("td.name", ".rows td")
    assert page.find("tr", "drop row").text.split()[-3:] == ["1", "1", "50%"]
    page.find("canvas")

    page.go("sql")
    page.find("textarea").send_keys(f"SELECT text AS `{MARKUP}` FROM notes")
    page.click("button", "Run")
    shows_markup("th", ".rows td")

    sources.file.write_text(view("broken", f"SELECT '{MARKUP}', nothing"))
    pipeline.wait(pipeline.start())
    page.go("pipelines", pipeline.id, "updates")
    shows_markup(".problem")
    page.find(".problem", "tables.sql:1:")
    page.click(".tabs a", "Events")
    shows_markup("td pre")


def test_the_theme_is_switched_and_remembered(page):
    def background():
        return page.find("body").value_of_css_property("background-color")

    page.find(".top")
    first = background()
    page.click("button", "theme")
    second = page.until(lambda: background() != first and background())
    page.browser.refresh()
    page.find(".top")
    assert background() == second


def test_five_hundred_tables_can_be_searched_and_drawn(page, daemon, write):
    text = "".join(
        view(f"t{n}", f"SELECT * FROM t{(n - 1) // 3}" if n else "SELECT 1 AS n") for n in range(500)
    )
    pipeline = daemon.define(write(text))
    pipeline.update(refresh_selection=["t0"])
    page.go("pipelines", pipeline.id)
    page.find("button", "Show more of the 500")
    page.click("button", "Graph")
    page.until(lambda: len(page.all(".node")) == 500)
    page.find("input[type=search]").send_keys("t499")
    lineage = ["t0", "t1", "t166", "t18", "t499", "t5", "t55"]
    page.until(lambda: sorted(page.texts(".node strong")) == lineage)


def test_a_continuous_table_shows_its_strategy_and_the_failure_of_any_of_its_flows(page, daemon, write):
    sources = write(
        NUMBERS
        + "CREATE STREAMING TABLE merged;"
        + "CREATE FLOW good AS INSERT INTO merged BY NAME SELECT n FROM STREAM(numbers);"
        + "CREATE FLOW bad AS INSERT INTO merged BY NAME SELECT 1 DIV (n - 2) AS n FROM STREAM(numbers);"
    )
    sources.add([1])
    daemon.define(sources, continuous=True)
    page.click("td a", "demo")
    page.until(lambda: sum("snapshot" in text for text in page.texts(".node")) == 2)
    page.find(".activity", "3 idle")
    sources.add([2])
    page.find(".activity", "2 idle, 1 failed")
    page.find(".node.bad", "merged")
    page.click(".tabs a", "Updates")
    page.find("td", "continuous")
