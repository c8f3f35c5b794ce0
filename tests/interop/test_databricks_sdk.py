"""The unmodified Databricks SDK drives Weir."""

from datetime import timedelta

import pytest
from databricks.sdk import WorkspaceClient, errors
from databricks.sdk.service import jobs, sql
from databricks.sdk.service import pipelines as api
from databricks.sdk.service.sql import ColumnInfoTypeName, StatementState

from harness.daemon import Daemon, Pipeline, wait_for
from sources import ENDLESS, ENDLESS_ROWS, NUMBERS, TOTAL, Sources, await_jobs

PATIENCE = timedelta(minutes=2)


@pytest.fixture
def daemon(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Daemon(tmp_path / "data", "--allow-path", tmp_path) as daemon:
        yield daemon


@pytest.fixture
def workspace(daemon):
    return WorkspaceClient(host=daemon.address, token=daemon.token, auth_type="pat")


def create(workspace, sources):
    return workspace.pipelines.create(
        name=sources.name,
        libraries=[api.PipelineLibrary(file=api.FileLibrary(path=str(sources.file)))],
        configuration={"input": str(sources.input)},
        catalog="lake",
        schema="sales",
        serverless=True,
    ).pipeline_id


def run(workspace, pipeline_id, **request):
    update_id = workspace.pipelines.start_update(pipeline_id, **request).update_id

    def ended():
        update = workspace.pipelines.get_update(pipeline_id, update_id).update
        return update if update.state.value in ("COMPLETED", "FAILED", "CANCELED") else None

    return wait_for(ended, "the update to end")


def test_a_pipelines_whole_life(workspace, tmp_path):
    sources = Sources(tmp_path / "totals", NUMBERS + TOTAL)
    sources.add([1, 2])
    pipeline_id = create(workspace, sources)
    first = run(workspace, pipeline_id)
    sources.add([3])
    second = run(workspace, pipeline_id, full_refresh=True)
    assert first.state == second.state == api.UpdateInfoState.COMPLETED
    assert (first.full_refresh, second.full_refresh) == (False, True)
    assert workspace.pipelines.list_updates(pipeline_id).updates == [second, first]

    statement = workspace.statement_execution.execute_statement(
        "SELECT * FROM total", warehouse_id="any", catalog="lake", schema="sales", wait_timeout="50s"
    )
    assert statement.status.state == StatementState.SUCCEEDED
    assert statement.manifest.schema.columns[0].type_name == ColumnInfoTypeName.LONG
    assert statement.result.data_array == [["3", "6"]]

    events = workspace.pipelines.list_pipeline_events(
        pipeline_id, max_results=2, order_by=["timestamp asc"], filter=f"update_id = '{first.update_id}'"
    )
    origins = [event.origin for event in events]
    assert {origin.update_id for origin in origins} == {first.update_id}
    assert {origin.flow_name for origin in origins} == {None, "numbers", "total"}

    info = workspace.pipelines.get(pipeline_id)
    assert (info.state, info.spec.serverless) == (api.PipelineState.IDLE, True)
    workspace.pipelines.update(pipeline_id, name="renamed", libraries=info.spec.libraries)
    assert workspace.pipelines.get(pipeline_id).name == "renamed"
    workspace.pipelines.delete(pipeline_id)
    with pytest.raises(errors.ResourceDoesNotExist):
        workspace.pipelines.get(pipeline_id)


def test_listing_crosses_pages(workspace, tmp_path):
    names = [f"pipeline-{n}" for n in range(5)]
    for name in [*names, "other"]:
        create(workspace, Sources(tmp_path / name, NUMBERS))
    listed = workspace.pipelines.list_pipelines(
        max_results=2, order_by=["name asc"], filter="name LIKE 'pipe%'"
    )
    assert [pipeline.name for pipeline in listed] == names


def test_stopping_a_running_update(daemon, workspace, tmp_path):
    sources = Sources(tmp_path / "endless", NUMBERS + ENDLESS)
    sources.add(range(ENDLESS_ROWS))
    pipeline_id = create(workspace, sources)
    update_id = workspace.pipelines.start_update(pipeline_id).update_id
    await_jobs(Pipeline(daemon, pipeline_id), update_id, "endless", "RUNNING")
    with pytest.raises(errors.ResourceConflict, match=update_id):
        workspace.pipelines.start_update(pipeline_id)
    stopped = workspace.pipelines.stop_and_wait(pipeline_id)
    assert stopped.latest_updates[0].state == api.UpdateStateInfoState.CANCELED


def test_a_wrong_token_is_refused(daemon):
    with pytest.raises(errors.Unauthenticated):
        list(WorkspaceClient(host=daemon.address, token="wrong", auth_type="pat").pipelines.list_pipelines())


def define(daemon, folder, text, rows):
    sources = Sources(folder, text)
    sources.add(range(rows))
    return daemon.create(sources.name, sources.root, {"input": sources.input})


def submit(workspace, pipeline, **request):
    task = jobs.SubmitTask(
        task_key="refresh", pipeline_task=jobs.PipelineTask(pipeline.id, full_refresh=False)
    )
    return workspace.jobs.submit(run_name="nightly", tasks=[task], **request)


def test_a_run_builds_tables_that_a_statement_reads(daemon, workspace, tmp_path):
    pipeline = define(daemon, tmp_path / "demo", NUMBERS + TOTAL, 10)
    run = submit(workspace, pipeline, idempotency_token="once", timeout_seconds=600).result(PATIENCE)
    assert (run.run_name, run.state.result_state) == ("nightly", jobs.RunResultState.SUCCESS)
    assert run.tasks[0].pipeline_task.pipeline_id == pipeline.id
    assert submit(workspace, pipeline, idempotency_token="once").run_id == run.run_id

    statement = workspace.statement_execution.execute_statement(
        "SELECT n FROM numbers WHERE n >= :least ORDER BY n",
        "any",
        parameters=[sql.StatementParameterListItem("least", type="INT", value="7")],
        row_limit=2,
        byte_limit=1000,
        wait_timeout="50s",
        on_wait_timeout=sql.ExecuteStatementRequestOnWaitTimeout.CANCEL,
        disposition=sql.Disposition.INLINE,
        format=sql.Format.JSON_ARRAY,
    )
    assert (statement.result.data_array, statement.manifest.truncated) == ([["7"], ["8"]], True)
    chunk = workspace.statement_execution.get_statement_result_chunk_n(statement.statement_id, 0)
    assert chunk.data_array == statement.result.data_array


def test_runs_fail_and_are_canceled(daemon, workspace, tmp_path):
    run = submit(workspace, define(daemon, tmp_path / "bad", TOTAL, 0)).result(PATIENCE)
    assert run.state.result_state == jobs.RunResultState.FAILED
    assert "unknown table" in workspace.jobs.get_run_output(run.tasks[0].run_id).error

    run_id = submit(workspace, define(daemon, tmp_path / "slow", NUMBERS + ENDLESS, ENDLESS_ROWS)).run_id
    assert (
        workspace.jobs.cancel_run(run_id).result(PATIENCE).state.result_state == jobs.RunResultState.CANCELED
    )
    with pytest.raises(errors.ResourceDoesNotExist, match="does not exist"):
        workspace.jobs.get_run(999)
    with pytest.raises(errors.InvalidParameterValue, match="run-now is not supported"):
        workspace.jobs.run_now(1)
