import gzip
import os
import re
from pathlib import Path

import pytest

import oversquash as osq
from oversquash.cli import main, parser, streams
from oversquash.replication import RECIPES, SWEEPS
from oversquash.rewiring.theorem4 import NEAR_GREEDY
from support import edge_set, run_python

MANUAL = (Path(__file__).parents[2] / "book/manual/command-line.md").read_text(encoding="utf-8")


@pytest.fixture
def triangle(tmp_path):
    path = tmp_path / "edges.csv"
    path.write_text("Source;Target\na;b\nb;=1+1\n=1+1;a\n")
    return path


def test_curvature_prints_csv_in_which_text_stays_text(triangle, capsys):
    assert main(["curvature", str(triangle)]) == 0
    assert capsys.readouterr().out == "source,target,curvature\na,b,1.5\na,'=1+1,1.5\nb,'=1+1,1.5\n"


def test_curvature_writes_another_measure_to_a_file(triangle, tmp_path):
    (tmp_path / "out.csv").touch(0o600)
    mode = (tmp_path / "out.csv").stat().st_mode
    assert main(["curvature", str(triangle), "--measure", "jlc", "-o", str(tmp_path / "out.csv")]) == 0
    assert (tmp_path / "out.csv").read_text().splitlines()[1] == "a,b,0.5"
    assert (tmp_path / "out.csv").stat().st_mode == mode


def test_rewire_writes_the_graph_and_its_trace(tmp_path, capsys):
    (tmp_path / "path.txt").write_text("a b\nb c\n")
    assert (
        main(["rewire", str(tmp_path / "path.txt"), "--steps", "5", "--trace", str(tmp_path / "t.csv")]) == 0
    )
    printed = capsys.readouterr()
    assert printed.out == "source,target\na,b\na,c\nb,c\n"
    assert "stopped after 1 of 5 steps" in printed.err
    assert (tmp_path / "t.csv").read_text().splitlines()[1] == "1,a,b,0.0,1,a,c,1.5,,,False"


@pytest.mark.parametrize(("options", "rows"), [([], 3), (["--steps", "2"], 0)])
def test_audit_covers_all_edges_or_the_selected_ones(triangle, capsys, options, rows):
    assert main(["audit", str(triangle), *options]) == 0
    header, *lines = capsys.readouterr().out.splitlines()
    assert "condition_2b" in header
    assert len(lines) == rows


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("curvature {} --measure balance", "Choose one of: BFc"),
        ("curvature {}.missing", "No such file"),
        ("curvature {0} -o {0}", "overwrite the input"),
        ("curvature {} --alpha 0.5", "an option of ORC"),
        ("curvature {} --device tpu", "Choose one of: auto, cpu, cuda"),
        ("curvature {} --component paper", "for data sets"),
        ("curvature {0} -o {0.parent}", "is a folder"),
        ("curvature {0} -o {0}/out.csv", "is not a folder"),
        ("curvature {0} -o {0}.xlsx", "not be in the format"),
        ("curvature Korra", "The data sets are Texas"),
        ("rewire {} --steps 1 --method magic", "Choose one of: SDRF"),
        ("rewire {} --steps 1 --method FoSR --tau 3", "FoSR has no option tau"),
        ("rewire {0} --steps 1 -o {0}.out --trace {0}.out", "another output"),
        ("report {} --steps -1", "steps must be"),
        ("replicate datasets --ship --datasets Texas", "--ship cannot go with --datasets"),
    ],
)
def test_bad_input_gives_one_line_and_loses_nothing(triangle, capsys, command, message):
    before = triangle.read_text()
    assert main(command.format(triangle).split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert triangle.read_text() == before


def test_standard_error_says_how_the_file_was_read(tmp_path, capsys):
    (tmp_path / "e.csv").write_text("a,b\nb,a\nb,c\nc,c\n")
    for options, header in (([], "No header: line 1 is an edge"), (["--header"], "Line 1 is a header")):
        assert main(["curvature", str(tmp_path / "e.csv"), *options]) == 0
        assert capsys.readouterr().err.startswith(header)
    main(["audit", str(tmp_path / "e.csv")])
    assert (
        "left out 1 self-loop and 1 repeated edge; weights and directions are ignored"
        in capsys.readouterr().err
    )


@pytest.mark.parametrize("method", osq.METHODS)
def test_rewire_gives_what_the_library_gives(tmp_path, method):
    source, output = tmp_path / "in.csv", tmp_path / "out.csv.gz"
    source.write_text("hub,=hub\n" + "".join(f"hub,a{n}\n=hub,-{n}\n" for n in range(1, 7)))
    assert (
        main(["rewire", str(source), "--steps", "2", "--seed", "3", "--method", method, "-o", str(output)])
        == 0
    )
    expected = osq.rewire(source, method, steps=2, seed=3).graph
    assert expected.num_edges > 13
    assert edge_set(osq.read_edges(output).labelled_edges()) == edge_set(expected.labelled_edges())
    assert gzip.decompress(output.read_bytes()).startswith(b"source,target\nhub,'=hub\n")


@pytest.mark.parametrize(("failure", "status"), [(OSError("No space left"), 1), (KeyboardInterrupt(), 130)])
def test_an_output_is_written_whole_or_not_at_all(triangle, tmp_path, monkeypatch, failure, status):
    def failing(table, suffix):
        yield b"source,target\n"
        raise failure

    monkeypatch.setattr(streams, "table_blocks", failing)
    (tmp_path / "out.csv").write_text("as before")
    assert main(["curvature", str(triangle), "-o", str(tmp_path / "out.csv")]) == status
    assert (tmp_path / "out.csv").read_text() == "as before"
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_an_output_that_is_a_pipe_is_written_to_and_not_replaced(triangle, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        assert main(["curvature", str(triangle), "-o", str(pipe)]) == 0
        assert reader.read().startswith(b"source,target,curvature")
    assert pipe.is_fifo()


@pytest.mark.data
def test_a_data_set_is_named_in_any_letter_case(capsys):
    assert main(["curvature", "texas", "--component", "paper"]) == 0
    assert len(capsys.readouterr().out.splitlines()) == 1 + 210
    assert main(["rewire", "MUTAG", "--steps", "1"]) == 0
    assert "188 edges added" in capsys.readouterr().err


def test_help_and_the_commands_on_a_file_need_no_torch(triangle):
    printed = run_python(f"""
import contextlib, sys
from oversquash.cli import main
for sys.argv[1:] in (["curvature", {str(triangle)!r}], ["report", {str(triangle)!r}], ["--help"]):
    with contextlib.suppress(SystemExit):
        assert main() == 0
print("torch" in sys.modules)
""")
    assert "source,target,curvature" in printed and "</html>" in printed and printed.endswith("False\n")


def test_the_examples_parse_and_the_help_is_current(capsys):
    helps = {}
    for command in ("curvature", "rewire", "audit", "report"):
        with pytest.raises(SystemExit):
            main([command, "--help"])
        helps[command] = capsys.readouterr().out
        assert f"examples:\n  oversquash {command} " in helps[command]
    for example in re.findall(r"(?m)^ *oversquash ([^#>\n]*)", "\n".join([*helps.values(), MANUAL])):
        assert callable(parser().parse_args(example.split()).run)
    assert all(method in helps["rewire"] and method in MANUAL for method in osq.METHODS)
    assert "100)" in helps["rewire"] and f"{NEAR_GREEDY:g})" in helps["audit"]


def test_the_manual_lists_every_table_and_sweep():
    cells = re.findall(r"(?m)^\|[^|]*", MANUAL.partition("## replicate")[2].partition("\n## ")[0])
    assert set(re.findall(r"`(.+?)`", "".join(cells))) == {*RECIPES, *SWEEPS}
