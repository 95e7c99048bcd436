import json
import re
from pathlib import Path

import pytest

import drone_nav
from drone_nav.evaluation.tables import escape_latex, escape_markdown
from tests.evaluation.helpers import MARKUP, create_episode, create_flight, write_run

RELEASE_RUN = Path(__file__).parents[1] / "fixtures/release-0.3.1/run"
EPISODES = [
    create_episode(f"e{i}", tags=["first"] * (i == 0), instruction=MARKUP) for i in range(10)
]


def write_outcomes(name, outcomes, episodes=EPISODES, **metadata):
    """`outcomes` has a 1 for each of `EPISODES` that arrives. The others stop 1 m short."""
    flights = [
        create_flight((2 + int(mark), 1), flight_id=f"e{i}") for i, mark in enumerate(outcomes)
    ]
    write_run(Path(name), episodes, flights, **metadata)


def test_differences_are_paired_by_id_and_changes_are_listed(cli):
    write_outcomes("a", "1000000010")
    write_outcomes("b", "0111111110", EPISODES[::-1])
    status, output, _ = cli("compare", "a", "b", "a", "--json")
    result = json.loads(output)
    rows = {(row["run"], row["metric"], row["tag"]): row for row in result["differences"]}
    success = rows["b", "success", "all"]
    assert status == 0 and (success["baseline_mean"], success["mean"]) == (0.2, 0.8)
    assert success["difference"] == -rows["b", "stop_distance", "all"]["difference"] == 0.6
    assert success["p"] == pytest.approx(2 * (1 + 8) / 2**8)
    assert success["p_holm"] == pytest.approx(4 * success["p"])
    assert rows["a", "emd", "all"]["p"] == 1 and rows["b", "emd", "first"]["p"] is None
    changes = [(each["id"], each["is_better"], each["outcome"]) for each in result["changes"]]
    assert changes == [
        ("e0", False, "fail, stopped short"),
        *((f"e{i}", True, "pass") for i in range(1, 8)),
    ]


def test_markdown_and_latex_keep_user_text_as_text(cli):
    write_outcomes("a", "1000000010")
    write_outcomes("b_&", "0000000010")
    markdown = cli("compare", "a", "b_&", "--metric", "success")[1]
    (row,) = [line for line in markdown.splitlines() if line.startswith("| e0")]
    assert re.sub(r"\\(.)", r"\1", re.split(r"(?<!\\)\|", row)[4]).strip() == MARKUP
    assert not re.search(r"(?<!\\)<\S", markdown) and "1 worse, 0 better" in markdown
    assert cli("compare", "a", "b_&", "--latex", "--out", "a.tex")[0] == 0
    latex = Path("a.tex").read_text("utf-8")
    assert r"b\_\&" in latex and r"\textbackslash{}b \& 5\% \$x\_1\$" in latex
    assert cli("compare", "a", "b_&", "--out", "a.tex")[0] == 2


def test_line_breaks_and_leading_brackets_cannot_end_or_extend_a_row():
    assert escape_markdown("[a](b)\n_c_ d_e < 1") == r"\[a\](b) \_c\_ d_e < 1"
    assert escape_latex("[1]\r\n*~^") == r"{[}1{]}  {*}\textasciitilde{}\textasciicircum{}"


@pytest.mark.parametrize(
    ("episodes", "expected"),
    [
        (EPISODES[1:], "only a has the id 'e0'"),
        (
            [*EPISODES[1:], EPISODES[0].model_copy(update={"max_steps": 5})],
            "'e0' differs in its max_steps",
        ),
    ],
)
def test_runs_on_different_episodes_are_refused(cli, episodes, expected):
    write_outcomes("a", "1" * 10)
    write_outcomes("b", "1" * 10, episodes)
    for runs in ("ab", "ba"):
        status, _, errors = cli("compare", *runs)
        assert status == 2 and expected in errors


def test_runs_with_different_scoring_need_one_rule(cli):
    write_outcomes("a", "1" * 10)
    write_outcomes("b", "1" * 10, scoring="lani")
    assert "choose one with --scoring" in cli("compare", "a", "b")[2]
    assert "lani scoring" in cli("compare", "a", "b", "--scoring", "lani")[1]
    assert cli("compare", "a")[0] == cli("compare", "a", "a", "--metric", "speed")[0] == 2


def test_default_step_limit_that_the_release_stored_is_no_difference(cli):
    write_outcomes(
        "old", "1" * 10, [each.model_copy(update={"max_steps": 60}) for each in EPISODES]
    )
    write_outcomes("new", "1" * 10)
    assert cli("compare", "old", "new")[0] == 2
    Path("old/replay.json").unlink()
    assert cli("compare", "old", "new")[0] == 0


def test_release_run_compares_with_a_new_one(tmp_path):
    drone_nav.evaluate(RELEASE_RUN / "tasks.jsonl", policy="stop", out=tmp_path)
    result = drone_nav.compare([RELEASE_RUN, tmp_path], metrics=["success"])
    assert result.differences[0].difference == -1 and len(result.changes) == 3
