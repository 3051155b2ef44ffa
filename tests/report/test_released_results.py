"""The results files and sites that released commits wrote open whole."""

import dataclasses
import json
import shutil

import msgspec
import pytest

from faults import read
from helpers import CHECKOUT, tensorcase
from tensorcase.report import reader, results_file
from tensorcase.report.documents import BY_COMMAND, ListResults

RELEASED = CHECKOUT / "tests/released"
FOLDERS = {"5897e04": RELEASED, "f9cb458": RELEASED / "f9cb458"}
RESULTS = [path for folder in FOLDERS.values() for path in sorted(folder.glob("results/*.json"))]
REPORTABLE = [path for path in RESULTS if path.stem in ("run", "sweep", "bisect")]


def name_of(path):
    return str(path.relative_to(RELEASED))


def leaves(value, place=()):
    """Return each plain value in a document or a record, and each empty list or object, by the keys that lead to it."""
    if isinstance(value, msgspec.Struct):
        value = {field.encode_name: getattr(value, field.name) for field in msgspec.structs.fields(value)}
    elif dataclasses.is_dataclass(value):  # `msgspec.to_builtins` would skip a field that was left at its default
        value = dataclasses.asdict(value)
    if not (value and isinstance(value, (dict, list, tuple))):
        return {place: json.dumps(value, default=repr)}
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    return {where: leaf for key, part in parts for where, leaf in leaves(part, (*place, key)).items()}


def lost(stored, record):
    """Return what a stored document has that its record lacks, or holds another value for."""
    return dict(leaves(stored).items() - leaves(record).items())


@pytest.fixture(params=FOLDERS)
def site(request, tmp_path):
    return shutil.copytree(FOLDERS[request.param] / "site", tmp_path / "site")


def test_there_is_a_sample_of_each_command_of_f9cb458():
    commands = {read(path)["command"] for path in FOLDERS["f9cb458"].glob("results/*")}
    assert commands == {"run", "sweep", "bisect", "list", "triage", "capture", "audit"}


@pytest.mark.parametrize("path", RESULTS, ids=name_of)
def test_its_commands_record_holds_all_of_a_released_results_file(path):
    stored = read(path)
    assert lost(stored, msgspec.convert(stored, BY_COMMAND[stored["command"]])) == {}


@pytest.mark.parametrize("path", RESULTS, ids=name_of)
def test_json_replaces_a_released_results_file(tmp_path, path):
    shutil.copy(path, tmp_path)
    results_file.write(tmp_path / path.name, ListResults(bugs=[]))
    assert read(tmp_path / path.name)["bugs"] == []


@pytest.mark.parametrize("path", REPORTABLE, ids=name_of)
def test_a_report_counts_and_keeps_all_of_a_released_results_file(tmp_path, path):
    stored = read(path)
    done = tensorcase("report", path, "--out", tmp_path)
    assert (done.status in (0, 1), done.err) == (True, "")
    data = read(tmp_path / "report.json")
    ((written, verdicts, findings),) = data["history"]["nights"]
    assert (data["documents"], written) == ([stored], stored["written"])
    assert (sum(verdicts.values()), findings) == (len(stored.get("results", [])), len(stored.get("findings", [])))


def test_the_records_hold_all_of_a_released_site(site):
    opened = reader.read(site / "report.json")
    whole = msgspec.structs.replace(opened.site, documents=[each.content for each in opened.documents])
    assert lost(read(site / "report.json"), whole) == {}


def test_a_released_site_that_is_rendered_again_keeps_its_data(site):
    stored = read(site / "report.json")
    stored.pop("files", None)  # the pages follow today's catalogue
    assert tensorcase("report", site, "--out", site).status in (0, 1)
    assert lost(stored, read(site / "report.json")) == {}


def test_a_released_sites_history_carries_on(site, tmp_path):
    stored = read(site / "report.json")
    tonight = "2027-01-05T03:00:00+00:00"
    for number, document in enumerate(stored["documents"]):
        (tmp_path / f"{number}.json").write_text(json.dumps({**document, "written": tonight}))
    done = tensorcase("report", *tmp_path.glob("*.json"), "--out", site)
    assert (done.status, done.out.splitlines()[0]) == (0, "Nothing changed")
    nights, spells = stored["history"]["nights"], stored["history"]["spells"]
    for *_, own in spells:
        own[-1][1] = tonight  # each case's last spell goes on
    assert read(site / "report.json")["history"] == {"nights": [*nights, [tonight, *nights[-1][1:]]], "spells": spells}


def test_a_page_that_f9cb458_listed_goes_once_it_is_stale(tmp_path):
    site = shutil.copytree(FOLDERS["f9cb458"] / "site", tmp_path / "site")
    shutil.copy(site / "cases/mine.html", site / "cases/kept.html")
    tensorcase("report", RELEASED / "results/run.json", "--out", site)
    assert [(site / "cases" / name).exists() for name in ("mine.html", "kept.html")] == [False, True]
