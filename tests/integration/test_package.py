"""The .deb, installed into a throw-away root, and its units."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from client import weir
from harness import ROOT, WEIR
from harness.daemon import wait_for
from harness.installed import AS_NOBODY, check_example

UNITS = ("weir.service", "weir.socket", "weir-update@shop.service", "weir-update@shop.timer")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def root():
    """pytest's own folders are closed to other users."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        run(ROOT / "scripts/package", WEIR.parent, folder)
        [package] = folder.glob("weir_*.deb")
        assert "libmicrohttpd" in run("dpkg-deb", "--field", package, "Depends")
        root = folder / "root"
        (root / "var/lib/dpkg").mkdir(parents=True)
        fake = [] if os.geteuid() == 0 else ["fakeroot"]
        places = f"--root={root}", f"--log={folder}/log", "--force-script-chrootless", "--force-depends"
        run(*fake, "dpkg", *places, "--install", package, env=os.environ | {"PATH": "/usr/bin:/usr/sbin"})
        yield root


def test_installing_makes_the_user_and_enables_the_service(root):
    [group] = re.findall(r"^weir:x:\d+:(\d+):", (root / "etc/passwd").read_text(), re.MULTILINE)
    assert f"weir:x:{group}:" in (root / "etc/group").read_text()
    assert (root / "etc/systemd/system/multi-user.target.wants/weir.service").is_symlink()
    assert (root / "etc/weir").stat().st_mode & 0o777 == 0o750
    assert (root / "etc/weir/weir.conf").read_text() == (ROOT / "systemd/weir.conf").read_text()


def test_the_installed_program_runs_the_example_unprivileged(root):
    check_example(root / "usr")


def test_everything_bundled_has_its_licence(root):
    modules = ROOT / "api/dashboard"
    bundled = run("npm", "ls", "--omit=dev", "--all", "--parseable", cwd=modules).splitlines()[1:]
    shipped = {file.read_text() for file in (root / "usr/share/doc/weir/licences").iterdir()}
    for module in (Path(line) for line in bundled if "esbuild" not in line):
        assert next(module.glob("LICENSE*")).read_text() in shipped, module
    assert (root / "usr/lib/weir/libduckdb.so").exists() == any("DuckDB" in text for text in shipped)


def test_systemd_accepts_the_units(root, tmp_path):
    shutil.copytree("/usr/lib/systemd/system", tmp_path / "usr/lib/systemd/system", symlinks=True)
    shutil.copytree(root / "usr/lib/systemd", tmp_path / "usr/lib/systemd", dirs_exist_ok=True)
    (tmp_path / "usr/bin").mkdir()
    shutil.copy(root / "usr/bin/weir", tmp_path / "usr/bin")
    shutil.copy("/bin/kill", tmp_path / "usr/bin")
    assert run("systemd-analyze", "verify", f"--root={tmp_path}", "--man=no", *UNITS) == ""
    for unit in ("weir.service", "weir-update@shop.service"):
        run("systemd-analyze", "security", "--offline=true", f"--root={tmp_path}", "--threshold=20", unit)


def unit_values(unit, key):
    return re.findall(rf"^{key}=(.*)", (ROOT / "systemd" / unit).read_text(), re.MULTILINE)


def expand(names):
    calls = set()
    for name in names:
        listing = run("systemd-analyze", "syscall-filter", name) if name.startswith("@") else None
        calls |= expand(re.findall(r"^ +([@\w-]+)$", listing, re.MULTILINE)) if listing else {name}
    return calls


def check_trace(trace, unit):
    allowed = set()
    for line in unit_values(unit, "SystemCallFilter"):
        calls = expand(line.lstrip("~").split())
        allowed = allowed - calls if line.startswith("~") else allowed | calls
    made = set(re.findall(r"^\d+ +(\w+)\(", trace, re.MULTILINE))
    assert made - allowed == set()
    assert set(re.findall(r" socket\((\w+)", trace)) <= set(
        unit_values(unit, "RestrictAddressFamilies")[0].split()
    )
    return made


def test_the_units_commands_work_within_their_system_call_filters(root):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        data, program = folder / "data", root / "usr/bin/weir"
        (folder / "weir.conf").write_text((ROOT / "systemd/weir.conf").read_text() + "listen = 127.0.0.1:0\n")
        (folder / "weir.conf").write_text(
            (folder / "weir.conf").read_text().replace("/var/lib/weir", str(data))
        )

        def traced(unit):
            [line] = unit_values(unit, "ExecStart")
            for fixed, ours in (("/etc/weir", folder), ("/var/lib/weir", data), ("%I", "shop")):
                line = line.replace(fixed, str(ours))
            return *AS_NOBODY, "strace", "-D", "-f", "-qq", "-o", folder / unit, program, *line.split()[1:]

        with subprocess.Popen(traced("weir.service"), cwd=folder) as daemon:
            try:
                wait_for((data / "address").exists, "the daemon to listen")
                weir("init", data / "files/shop")
                weir("deploy", data / "files/shop", "--data", data)
                run(*traced("weir-update@.service"), cwd=folder)
                weir("sql", "--data", data, "SELECT regexp_extract('ab', '(?<=a)(b)')")
                weir("start", "shop", "--continuous", "--data", data)
                wait_for(lambda: "inotify_add_watch" in (folder / "weir.service").read_text(), "a watch")
            finally:
                daemon.terminate()
        assert {"ioprio_set", "setpriority", "prctl"} <= check_trace(
            (folder / "weir.service").read_text(), "weir.service"
        )
        assert "connect" in check_trace((folder / "weir-update@.service").read_text(), "weir-update@.service")


def test_the_man_page_and_completion_know_every_command(root):
    page = run(
        "man", "--warnings", "-l", root / "usr/share/man/man1/weir.1.gz", env=os.environ | {"MANWIDTH": "200"}
    )
    assert page.startswith("WEIR(1)")
    assert "warning:" not in page

    def offers(*words):
        script = 'source "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _weir; echo "${COMPREPLY[@]}"'
        return run(
            "bash", "-c", script, root / "usr/share/bash-completion/completions/weir", "weir", *words
        ).split()

    commands = [word for word in offers("") if not word.startswith("-")]
    listed = re.findall(r"^  (\S+)  +[A-Z]", weir("--help").stdout, re.MULTILINE)
    assert {"serve", "token"} < set(commands) == set(listed)
    for command in commands:
        flags = re.findall(r"^  (?:-\w, )?(--[\w-]+)", weir(command, "--help").stdout, re.MULTILINE)
        assert offers(command, "--") == flags
        assert all(text in page for text in [f"weir {command} ", *flags] if text != "--help")
    assert offers("serve", "--tls-k") == ["--tls-key"]
    assert offers("serve", "--data", "") == []
