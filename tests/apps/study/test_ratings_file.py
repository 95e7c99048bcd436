"""Reading ratings from CSV. Every rating here is scripted."""

import json
from pathlib import Path

import pytest

from drone_nav import InputError
from drone_nav.apps.study.ratings import Rating, format_ratings_csv
from drone_nav.apps.study.ratings_file import read_ratings

HEADER = "rater,episode,system,statement,score"
CLEAN = f"{HEADER}\nr1,e1,Ours,goal,5\nr2,e1,Ours,goal,4\nr1,e1,Base,goal,2\nr2,e1,Base,goal,1\n"


@pytest.fixture
def parse_ratings(tmp_path):
    def parse(text):
        (path := tmp_path / "ratings.csv").write_bytes(text.encode())
        return read_ratings(path, ["unclear"])

    return parse


def format_flagged_file(flag, column="flag"):
    """Two 5s that have `flag`, and two 1s of another episode that have none."""
    rows = f"a,e1,s,goal,5,{flag}\nb,e1,s,goal,5,{flag}\na,e2,s,goal,1,\nb,e2,s,goal,1,\n"
    return f"{HEADER},{column}\n{rows}"


@pytest.mark.parametrize(
    "variant",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "Pilot study;;;;\n\n" + CLEAN.replace(",", ";").replace(";5", ";5,0") + ";;;;\n",
        CLEAN.replace(",", "\t")
        .replace("rater", " Rater ")
        .replace("r2\te1\tOurs", "r2\te1\tOURS "),
        "sep=,\n" + CLEAN.replace("\n", ",,\n") + "r3,e1,Ours,goal,\nr4,e1,Ours,goal,NA\n",
        CLEAN.replace("r1,e1,Base,goal", f"{HEADER}\nR1,E1,Base,Goal"),
    ],
)
def test_a_spreadsheet_variant_gives_the_clean_files_ratings(parse_ratings, variant):
    assert parse_ratings(variant) == parse_ratings(CLEAN)


@pytest.mark.parametrize(
    ("old", "new", "expected_message"),
    [
        (",4", ",4.5", "line 3, field score = '4.5'"),
        (",4", ",4,5", "line 3: has more cells"),
        (",4", ",6", "line 3, field score"),
        ("r2,e1,Ours", "R1,e1,Ours", "already rated this flight and statement, on line 2"),
        ("r2,e1,Ours", "r2,,Ours", "line 3, field episode: empty"),
        ("system", "model", "it lacks system"),
        ("score", "score,flag,Flag", "two columns are called 'flag'"),
        ("score", "score,not_flagged", "column 'not_flagged': call it 'flag'"),
    ],
)
def test_an_invalid_file_is_refused_with_its_cause(parse_ratings, old, new, expected_message):
    with pytest.raises(InputError, match=expected_message):
        parse_ratings(CLEAN.replace(old, new))


@pytest.mark.parametrize("column", ["flag", "Flagged", "is_flagged", "Flag (y/n)"])
def test_yes_and_no_are_read_in_any_common_spelling(parse_ratings, column):
    for flag in ("N", "OK", "-", "F", "NULL", "FALSCH", "No.", "0", "false", "n/a", " "):
        assert not parse_ratings(format_flagged_file(flag, column))[0].flag
    for flag in ("Y", "yes", "1", "TRUE", "WAHR", "x", "Unclear"):
        assert parse_ratings(format_flagged_file(flag, column))[0].flag == flag


@pytest.mark.parametrize("flag", ["maybe", "?", "2", "looks good", "."])
def test_an_unclear_flag_is_refused(parse_ratings, flag):
    with pytest.raises(InputError, match=r"line 2, field flag = .*not clearly yes or no"):
        parse_ratings(format_flagged_file(flag))


def test_contradictory_flag_columns_are_refused(parse_ratings):
    with pytest.raises(InputError, match="contradicts"):
        parse_ratings(f"{HEADER},flag,flagged\nr,e,s,goal,5,unclear,no")


def test_a_written_file_reads_back_with_custom_flags_and_formulas(parse_ratings):
    ratings = [
        Rating("@r", "-e", "=s", "goal", 5, "offensive", "'=1+1", 'go "left",\nthen stop'),
        Rating("r", "e", "s", "goal", 1),
    ]
    assert parse_ratings(format_ratings_csv(ratings)) == ratings


@pytest.mark.parametrize(("flag", "expected_mean"), [("N", 3), ("Y", 1), ("rude", 1)])
def test_the_terminal_reports_dropped_ratings(cli, flag, expected_mean):
    Path("ratings.csv").write_text(format_flagged_file(flag))
    Path("study.yaml").write_text("flags: {rude: It is rude.}")
    options = ("--ratings", "ratings.csv", "--config", "study.yaml", "--out", "out")
    output = cli("study", "report", *options)[1]
    assert json.loads(Path("out/summary.json").read_text())["mean"]["s"]["goal"] == expected_mean
    assert ("Dropped 2 of 4 ratings" in output and "e1" in output) == (flag != "N")
