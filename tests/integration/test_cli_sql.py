"""`weir sql` and its formats."""

import json
import subprocess
from decimal import Decimal

import pytest

from client import CheckedDaemon, query, weir
from harness import WEIR
from harness.daemon import PATIENCE_SECONDS
from sources import ENDLESS_ROWS, NUMBERS, Sources
from terminal import Terminal

# An escape sequence, a bell, a return, the one-character form of an escape sequence, and a NUL.
CONTROLS = "a\x1b[31m\x07\r\x9b\x00z"
MANY_ROWS = "SELECT a.n * 15 + b.n AS n FROM numbers a JOIN numbers b ON b.n < 15 ORDER BY 1"


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sql")
    texts = NUMBERS.replace("numbers", "texts").replace("n BIGINT", "text STRING")
    with CheckedDaemon(folder / "data", "--allow-path", folder) as daemon:
        for sql, name, rows in (
            (NUMBERS, "numbers", [{"n": n} for n in range(ENDLESS_ROWS)]),
            (texts, "texts", [{"text": CONTROLS}]),
        ):
            sources = Sources(folder / name, sql)
            sources.add_rows(rows)
            daemon.define(sources).update()
        yield daemon.data


def printed(data, form, text):
    command = [WEIR, "sql", "--data", data, "--format", form, text]
    return subprocess.check_output(command, timeout=PATIENCE_SECONDS).decode()


def test_a_table_aligns_numbers_right_and_text_left(data):
    text = "SELECT 5 AS count, '日本' AS word, true AS ok UNION ALL SELECT 1234567, NULL, false ORDER BY 1"
    assert weir("sql", "--data", data, text).stdout.splitlines() == [
        "  count  word  ok",
        "-------  ----  -----",
        "      5  日本  true",
        "1234567  NULL  false",
        "(2 rows)",
    ]


def test_csv_quotes_what_it_must_and_keeps_null_and_empty_apart(data):
    text = r"""SELECT CAST(NULL AS STRING) AS a, '' AS b, 'x,"y"' AS `c,d`, 'one\ntwo' AS e, 1.50 AS f"""
    assert printed(data, "csv", text) == 'a,b,"c,d",e,f\n,"","x,""y""","one\ntwo",1.50\n'


def test_json_has_real_values_with_all_their_digits(data):
    text = r"""SELECT 9223372036854775807 AS big, 12345678901234567890.123456789 AS exact, -0.25D AS fraction,
        CAST('NaN' AS DOUBLE) AS nan, true AS yes, CAST(NULL AS INT) AS nothing, '12' AS digits,
        'a"\\u0000' AS text, DATE '2026-01-04' AS day, array(1, NULL) AS list,
        named_struct('k', array('v')) AS nested"""
    assert json.loads(printed(data, "json", text), parse_float=Decimal) == [
        {
            "big": 2**63 - 1,
            "exact": Decimal("12345678901234567890.123456789"),
            "fraction": Decimal("-0.25"),
            "nan": "NaN",
            "yes": True,
            "nothing": None,
            "digits": "12",
            "text": 'a"\\u0000',
            "day": "2026-01-04",
            "list": [1, None],
            "nested": {"k": ["v"]},
        }
    ]


def test_json_keeps_columns_of_the_same_name(data):
    assert query(data, "SELECT 1 AS n, 2 AS n") == [{"n": 1, "n_2": 2}]


@pytest.mark.parametrize(
    ("form", "output"), [("table", "n\n-\n(0 rows)\n"), ("csv", "n\n"), ("json", "[]\n")]
)
def test_an_empty_result(data, form, output):
    assert printed(data, form, "SELECT n FROM numbers WHERE n < 0") == output


def test_a_long_result_arrives_whole_and_in_order(data):
    numbers = range(ENDLESS_ROWS * 15)
    assert printed(data, "csv", MANY_ROWS).split() == ["n", *map(str, numbers)]
    assert query(data, MANY_ROWS) == [{"n": n} for n in numbers]


@pytest.mark.parametrize("form", ["table", "csv", "json"])
def test_control_characters_never_reach_a_terminal(data, form):
    with Terminal("sql", "--data", data, "--format", form, "SELECT text FROM texts") as terminal:
        assert terminal.finish() == 0
        shown = terminal.output.decode().replace("\r\n", "")
    assert shown.isprintable()
    assert r"a\u001b[31m\u0007" in shown


def test_control_characters_reach_a_program_unchanged(data):
    assert query(data, "SELECT text FROM texts") == [{"text": CONTROLS}]
    assert printed(data, "csv", "SELECT text FROM texts") == f'text\n"{CONTROLS}"\n'


def test_a_reader_may_stop_early_but_a_full_disk_is_a_failure(data):
    command = [WEIR, "sql", "--data", data, MANY_ROWS]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.wait(PATIENCE_SECONDS) == 0
    with open("/dev/full", "w") as full:
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert (done.returncode, "No space left" in done.stderr) == (1, True)


def test_a_bad_query_prints_only_its_error(data):
    done = weir("sql", "--data", data, "--format", "json", "SELECT nothing FROM numbers", status=1)
    assert done.stdout == ""
    assert "nothing" in done.stderr
    assert "^" in done.stderr


def test_a_missing_data_folder_is_an_error_and_is_not_made(tmp_path):
    assert "typo" in weir("sql", "--data", tmp_path / "typo", "SELECT 1", status=1).stderr
    assert list(tmp_path.iterdir()) == []
