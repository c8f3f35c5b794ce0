"""Prometheus' promtool and an OpenAPI validator judge what the daemon serves."""

import subprocess
import sys

from harness import ROOT
from harness.daemon import Daemon
from sources import NUMBERS, TOTAL, Sources, stream


def test_promtool_accepts_the_metrics(tmp_path):
    checked = stream("kept", "SELECT * FROM STREAM(numbers)", '(CONSTRAINT `n "é" \\` EXPECT (n < 3))')
    sources = Sources(tmp_path / "demo", NUMBERS + TOTAL + checked)
    sources.add(range(10))
    with Daemon(tmp_path / "data", "--allow-path", tmp_path) as daemon:
        daemon.create(
            'a "b"\\\n}', sources.root, {"input": sources.input}, trigger={"interval": "1 day"}
        ).update()
        text = daemon.call("GET", "/metrics")["text/plain"]
    assert "weir_expectation_rows_total" in text
    subprocess.run([ROOT / ".deps/promtool", "check", "metrics"], input=text, text=True, check=True)


def test_a_validator_accepts_the_served_description(tmp_path):
    served = tmp_path / "openapi.yaml"
    with Daemon(tmp_path / "data") as daemon:
        served.write_text(daemon.call("GET", "/openapi.yaml")["application/yaml"])
    subprocess.run([sys.executable, "-m", "openapi_spec_validator", served], check=True)
