"""A real standalone Spark cluster on loopback."""

import json
import os
import re
import signal
import subprocess
import time
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import Self

from harness import ROOT
from harness.daemon import Json, wait_for

# A conda environment with pyspark and openjdk.
PREFIX = Path(os.environ.get("WEIR_SPARK_PREFIX", ROOT / ".deps" / "spark"))
# Such JVMs start in half the time, and never get fast.
QUICK_JAVA = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData"


def install() -> None:
    """The packages after the JDK are for spark-pipelines, which the benchmark runs."""
    packages = (
        "python=3.12 pyspark=4.1.2 openjdk=21 grpcio grpcio-status googleapis-common-protos zstandard pyyaml"
    )
    if "WEIR_SPARK_PREFIX" not in os.environ:
        subprocess.run([ROOT / "scripts" / "conda-env", "spark", *packages.split()], check=True)


def environment(java_options: str = "") -> dict[str, str]:
    """What Spark's scripts, and a daemon that runs them, need beside the usual variables."""
    home = next(PREFIX.glob("lib/python3.*/site-packages/pyspark")).resolve()
    return {
        "PATH": f"{PREFIX}/bin:{os.environ['PATH']}",
        "JAVA_HOME": f"{PREFIX}/lib/jvm",
        "SPARK_HOME": str(home),
        "SPARK_SCALA_VERSION": "2.13",
        "SPARK_LOCAL_IP": "127.0.0.1",
    } | ({"JAVA_TOOL_OPTIONS": java_options} if java_options else {})


def daemon_options(master: str, settings: dict[str, object]) -> list[str]:
    options = ["--spark-home", environment()["SPARK_HOME"], "--spark-master", master]
    return options + [word for key, value in settings.items() for word in ("--spark-conf", f"{key}={value}")]


def time_pipelines(folder: Path, action: str, settings: dict[str, object]) -> float:
    """Runs spark-pipelines in `folder`. Returns the seconds from when its session is up to the run's end."""
    settings = settings | {"spark.ui.enabled": "false", "spark.connect.grpc.binding.address": "127.0.0.1"}
    # The session runs in a second JVM, to which Spark 4.1 passes on only some of the --conf options.
    (folder / "spark-defaults.conf").write_text(
        "".join(f"{key} {value}\n" for key, value in settings.items())
    )
    variables = os.environ | environment() | {"PYTHONUNBUFFERED": "1", "SPARK_CONF_DIR": str(folder)}
    command = ["spark-pipelines", action]
    with subprocess.Popen(
        command, cwd=folder, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        lines = [(line, time.perf_counter()) for line in process.stdout or ()]
    marks = [when for line, when in lines if "Creating dataflow graph" in line or "Run is COMPLETED" in line]
    if process.returncode or len(marks) != 2:
        raise AssertionError("spark-pipelines failed:\n" + "".join(line for line, _ in lines[-20:]))
    return marks[1] - marks[0]


class Cluster:
    """A master and workers of one core each, from `with` to its end."""

    def __init__(self, folder: Path, workers: int = 2) -> None:
        self.folder, self.size = folder, workers
        self.workers: list[subprocess.Popen[bytes]] = []
        self._processes: list[subprocess.Popen[bytes]] = []
        folder.mkdir(parents=True, exist_ok=True)

    def __enter__(self) -> Self:
        try:
            log = self._launch("master.Master")
            self.url = self._await_line(log, r"Starting Spark master at (spark://\S+)")
            self._page = self._await_line(log, r"MasterWebUI.* started at http://([\w.:]+)")
            self.replenish()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._processes:
            self._kill(process)

    def _launch(self, role: str, *arguments: str) -> Path:
        log = self.folder / f"{len(self._processes)}.log"
        command = [f"{os.environ['SPARK_HOME']}/bin/spark-class", f"org.apache.spark.deploy.{role}"]
        command += ["--host", "127.0.0.1", "--port", "0", "--webui-port", "0", *arguments]
        settings = {
            "SPARK_DAEMON_MEMORY": "256m",
            "SPARK_DAEMON_JAVA_OPTS": "-Dspark.master.rest.enabled=false -Dspark.worker.timeout=600",
            "SPARK_LOCAL_DIRS": str(self.folder),
        }
        with log.open("w") as out:
            self._processes.append(
                subprocess.Popen(command, env=os.environ | settings, stdout=out, stderr=out, process_group=0)
            )
        return log

    @staticmethod
    def _await_line(log: Path, pattern: str) -> str:
        return wait_for(lambda: re.search(pattern, log.read_text()), f"{pattern} in {log}")[1]

    @staticmethod
    def _kill(process: subprocess.Popen[bytes]) -> None:
        """A worker's executors are in its process group."""
        if process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def replenish(self) -> None:
        """Starts the workers that are missing, and waits until the master knows them."""
        logs = []
        while len(self.workers) < self.size:
            work = str(self.folder / f"work-{len(self._processes)}")
            logs.append(self._launch("worker.Worker", "-c", "1", "-m", "8g", "-d", work, self.url))
            self.workers.append(self._processes[-1])
        for log in logs:
            self._await_line(log, "(Successfully registered)")

    def kill_worker(self) -> None:
        self._kill(self.workers.pop())

    def status(self) -> Json:
        with closing(HTTPConnection(self._page)) as connection:
            connection.request("GET", "/json/")
            status: Json = json.load(connection.getresponse())
            return status

    def applications(self) -> list[str]:
        """The ids of those that are running."""
        return [application["id"] for application in self.status()["activeapps"]]
