"""The page, its first screen and its files."""

import base64
import csv
import io
import re
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from host.lab.report import synthetic
from sealmote.lab.report import (
    device_section,
    document,
    drawing,
    findings,
    formats,
    labels,
    model_figures,
    page,
    plots,
    render,
)
from sealmote.lab.report.analysis import analyse
from sealmote.lab.report.document import Page, Row, Section, Table
from sealmote.lab.report.table_files import as_csv, as_latex
from sealmote.support.errors import UserError

HOSTILE = r'=1+1 <script>x</script> "$a$" & \input{x} 5%'
ATTIC = {"attic": synthetic.NODES["attic"]}
CELLS = [
    *synthetic.CONTROLS,
    *(cell for cell in synthetic.PAPER if cell.cipher in ("aes256", "chacha20")),
    synthetic.Cell("sealed", "mqtt", "static", "x25519", "chacha20"),
]


def analysed(folder, **options):
    options = {"nodes": ATTIC, "cells": CELLS, "blocks": 3, "messages": 12} | options
    return analyse(synthetic.home(folder / "home", **options).store_file)


def named(folder, **options):
    return labels.name_all(analysed(folder, **options).cells)


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """An emulated node's report, with hostile text wherever a user or a node can put it."""
    folder = tmp_path_factory.mktemp("page")
    results = analysed(folder, name=HOSTILE, nodes={HOSTILE: ATTIC["attic"] | {"python": HOSTILE}})
    results = replace(results, gaps=[replace(gap, cause=HOSTILE) for gap in results.gaps])
    return page.write(results, folder / "report").parent


def rows(folder, name):
    return list(csv.DictReader(io.StringIO((folder / f"{name}.csv").read_text("utf-8"))))


def drawn(folder, name):
    texts = ElementTree.parse(folder / f"{name}.svg").iter("{http://www.w3.org/2000/svg}text")
    return [text.text for text in texts]


class Parsed(HTMLParser):
    def __init__(self, folder):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed((folder / "index.html").read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data

    def values(self, attribute):
        return [attrs[attribute] for _, attrs in self.tags if attribute in attrs]


def test_the_page_holds_every_figure_and_links_every_file(written):
    parsed = Parsed(written)
    prefix = "data:image/svg+xml;base64,"
    embedded = {base64.b64decode(source.removeprefix(prefix)) for source in parsed.values("src")}
    assert embedded == {path.read_bytes() for path in written.glob("*.svg")}
    links = {link for link in parsed.values("href") if not link.startswith(("#", "data:"))}
    assert links == {path.name for path in written.iterdir()} - {"index.html", ".files.json"}
    assert not re.search(r"url\(|@import", parsed.text)
    assert {path.stem for path in written.glob("*.svg")} == {
        "ranking", "node-key", "encrypt", "total-distribution", "transport-distribution", "run-1",
        "size-ratio", "busy-idle", "power", "effects", "busy-by-device",
    }  # fmt: skip


def test_every_table_and_plot_of_the_run_says_it_was_emulated(written):
    published = ("published", "power", "size-formula")
    for path in written.iterdir():
        if path.suffix in (".svg", ".tex") and not path.name.startswith(published):
            assert "Emulated board, simulated sensor." in path.read_text("utf-8"), path.name
        if path.suffix == ".csv" and not path.name.startswith((*published, "what-ran", "gaps")):
            sources = {row["source"] for row in rows(written, path.stem)} - {labels.PUBLISHED}
            assert sources == {"emulated board, simulated sensor"}, path.name


def test_users_text_stays_text_on_the_page_and_in_its_files(written):
    parsed = Parsed(written)
    assert "script" not in {tag for tag, _ in parsed.tags}
    assert f"Experiment {HOSTILE}" in parsed.text
    assert f"Delay over the whole run: {HOSTILE}" in drawn(written, "run-1")
    assert {row["cause"] for row in rows(written, "gaps")} == {"'" + HOSTILE}
    for path in written.glob("*.csv"):
        fields = [field for row in rows(written, path.stem) for field in row.values()]
        assert not any(field.startswith("=") for field in fields), path.name
    for path in written.glob("*.tex"):
        assert r"\input" not in path.read_text("utf-8"), path.name


def one_cell(value):
    return Table("t", "T", [document.text("A", "a")], [Row([value])])


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "\r=1", "\n=1"])
def test_csv_text_is_never_a_formula(text):
    _, (field, _) = csv.reader(io.StringIO(as_csv(one_cell(text))))
    assert field[0] == "'"
    assert field.endswith(text.strip())


@pytest.mark.parametrize(("value", "field"), [(-1.23456, "-1.23456"), (None, '""'), (0, "0")])
def test_csv_numbers_stay_numbers(value, field):
    assert as_csv(one_cell(value)).splitlines()[1] == field + ',""'


def test_latex_escapes_all_that_it_would_read():
    assert as_latex(one_cell("[a]\\b{c}\n\n$&#%_^~<")).splitlines()[-3] == (
        r"{[}a{]}\textbackslash{}b\{c\}  \$\&\#\%\_\textasciicircum{}\textasciitilde{}"
        r"\textless{} \\"
    )


def test_published_rows_follow_classic_ones_only(written):
    table = rows(written, "delays")
    quoted = [index for index, row in enumerate(table) if row["source"] == labels.PUBLISHED]
    classic = [index for index, row in enumerate(table) if row["setting"].startswith("classic")]
    assert quoted == [index + 1 for index in classic]
    assert table[quoted[0]]["setting"] == "ESP8266: HTTP ephemeral X25519 AES-256"
    assert float(table[quoted[0]]["encrypt_mean_us"]) == pytest.approx(1457, abs=0.5)
    assert table[0]["encrypt_mean_us"] == ""  # plain
    assert len(rows(written, "published")) == 72


def test_size_ratios_are_by_formula_and_as_sent(written):
    ratios = {(row["formula_pct"], row["sent_pct"]) for row in rows(written, "sizes")}
    assert {formula for formula, _ in ratios} == {"", "112.5", "162.5", "318.75"}
    assert ("112.5", str(100 * (320 + 22) / 128)) in ratios


def test_key_agreement_is_pooled_on_a_log_scale(written):
    texts = drawn(written, "node-key")
    assert {"100 ms", "1 s", "10 s", "X25519", "P-521", "420 ms", "5.40 s"} <= set(texts)


def test_models_say_what_they_cannot_tell_apart(written):
    notes = {row["model"]: row["note"] for row in rows(written, "published-models")}
    assert "a and b cannot be told apart" in notes["Eq. 6, cipher"]
    assert "cannot be told apart" in rows(written, "models")[0]["note"]
    assert any(row["predicted_us"] for row in rows(written, "published-models-predictions"))


def test_the_first_screen_names_what_each_setting_costs(tmp_path):
    cells = named(tmp_path, nodes=synthetic.NODES, cells=synthetic.CELLS)
    assert findings.headline(cells).endswith("to 1.82 s on porch, one of 2 nodes.")
    found = dict(findings.sentences(cells))
    assert found["Curve"].startswith(
        "On the node alone, agreeing on a key took 1.80 s with P-521,"
        " and 140 ms with X25519: a cost of 1.66 s"
    )
    assert re.match(
        r"On the node alone, encrypting took 32\d µs with AES-256, and 12\d µs with Cha",
        found["Cipher"],
    )
    assert "cannot tell them apart" in found["Profile"]
    assert {"sealed", "classic", "plain", "static", "ephemeral"} < dict(
        findings.terms(cells)
    ).keys()
    figure = findings.ranking(cells)
    assert "A range is over ciphers." in figure.note
    assert "attic" not in figure.svg


def test_one_block_claims_no_cost(tmp_path):
    found = dict(findings.sentences(named(tmp_path, cells=synthetic.PAPER, blocks=1)))
    assert "with ephemeral X25519 keys over HTTP" in found["Key agreement"]
    assert re.match(r"A reading took 4\d\d ms", found["Key agreement"])  # without P-521's 5 s
    assert all("may be chance" in found[topic] for topic in ("Key agreement", "Curve", "Cipher"))


def test_a_trial_that_is_all_warm_up_still_gets_a_page(tmp_path):
    composed = page.compose(analysed(tmp_path, blocks=1, messages=1))
    assert composed.headline.startswith("No reading has been timed")
    assert composed.sections[-1].name == "what-ran"


def test_stale_files_go_and_a_users_own_stay(tmp_path):
    render.write(Page("T", "", sections=[Section("s", "S", tables=[one_cell("a")])]), tmp_path)
    (tmp_path / "mine.csv").write_text("kept")
    assert (tmp_path / "t.csv").exists()
    render.write(Page("T", ""), tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {"index.html", ".files.json", "mine.csv"}


def test_a_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "report").touch()
    with pytest.raises(UserError, match="cannot write the report in"):
        render.write(Page("T", ""), tmp_path / "report")


@pytest.mark.parametrize(
    ("us", "shown"),
    [(None, ""), (0, "0 µs"), (0.01234, "0.0123 µs"), (1500, "1.50 ms"), (2592e8, "72 h")],
)
def test_durations(us, shown):
    assert formats.duration(us) == shown


def test_each_figure_is_a_column_wide_in_print_with_its_caveat_beside_it(written):
    for figure in written.glob("*.svg"):
        assert b"/MediaBox [ 0 0 251 " in figure.with_suffix(".pdf").read_bytes(), figure.name
        assert figure.with_suffix(".caption.tex").read_text("utf-8").strip()
    heading = plots.Heading("x", "Title", "A caveat.")
    for for_print, texts in (True, []), (False, ["Title", "A caveat."]):
        canvas = drawing.Drawing(heading, [], 100, drawing.NARROW, 0, for_print).canvas
        assert [text.get_text() for text in canvas.texts] == texts


def test_a_tall_figure_is_cut_into_pages_with_every_row_and_no_broken_name():
    label = "node-%d: sealed MQTT ephemeral X25519 with AES-128 and AES-256 at 128 B"
    bars = [plots.Bar(label % n, [(n, plots.BLUE)], "1.00 ms") for n in range(30)]
    first = plots.bars(plots.Heading("x", "Title"), bars, "Axis", str)
    parts = [ElementTree.fromstring(part.svg) for part in (first, *first.continued)]
    assert len(parts) > 1
    assert all(float(part.get("height").removesuffix("pt")) < 600 for part in parts)
    words = " ".join(text for part in parts for text in part.itertext()).split()
    assert words.count("AES-128") == words.count("AES-256") == 30


def test_the_papers_r_squared_stands_beside_our_refit(written):
    found = [(r["printed_r_squared"], r["verdict"]) for r in rows(written, "published-r-squared")]
    assert [each for each in found if each[1] != "agrees"] == [("0.98", "disagrees")]


def test_a_known_clock_gets_the_papers_figures_of_delay_against_it(tmp_path):
    cells = named(tmp_path, nodes=synthetic.NODES)
    by_device = device_section.entries(cells)
    names = [figure.name for figure in model_figures.figures(by_device)]
    assert (len(names), names[0], names[-1]) == (5, "encrypt-by-clock", "node-key-by-size")
    compared = device_section.section(by_device).figures[-1]
    assert (compared.name, "Emulated" in compared.title) == ("device-differences", True)
