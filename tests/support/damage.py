"""Sound inputs for the three readers, and ways to damage them. The benchmarks time the same ones."""

import json
from pathlib import Path

from documents import run_document, sweep_document
from helpers import SYMPTOM, case_text
from tensorcase.errors import UsageError
from tensorcase.known_bugs import entries
from tensorcase.known_bugs.cases import corpus, header
from tensorcase.known_bugs.cases import reader as reading
from tensorcase.known_bugs.triage import matcher, paste
from tensorcase.report import changes, history, night, site
from tensorcase.report import reader as results

NAME = Path("given")
BUGS = [entries.from_case(case) for case in corpus.find([])]


def read_case(data):
    return reading.from_header(header.parse(NAME, data)).id


def read_results(data):
    """As far as the pages, since a value that the reader lets through must not fail later."""
    documents = [results.parse(NAME, data)]
    merged, (before, past) = night.merge(documents), history.from_previous(documents)
    items = changes.find(merged, before, past, [])
    return len(list(site.Pages(merged, past.extended(merged), items, compared=True).render()))


def read_report(data):
    return matcher.among(paste.read(data.decode(errors="replace")), BUGS)


def answer(reader, data):
    """None for a result, or the refusal."""
    try:
        reader(data)
    except UsageError as error:
        return str(error)
    return None


RESULT = {"version": "2.0", "kind": "bug", "exception": "E", "traceback": "t", "output": "o", "recorded": False}
RUN = run_document({"a": "changed"}, message="m", written="2027-01-01T00:00:00+00:00", complete=False, device="cpu")
RUN |= {"results": [RUN["results"][0] | RESULT], "device": "cpu"}
RUN["cases"] = [{"id": "a", "summary": "s", "report": "r", "workaround": "w", "in_corpus": False, "source": "pass"}]
COUNTS = {"ran": 1, "refused": 0, "dtypes": {"int8": {"passed": 1}}, "layouts": {}}
SWEEP = sweep_document(["add"], status="new", gone=[], coverage=[{"env": "torch-latest", "op": "add", **COUNTS}])
HISTORY = {"nights": [["2026", {"ok": 1}, 0]], "spells": [["a", "torch-latest", "cpu", [["2026", "2026", "ok", "1"]]]]}
SITE = {"schema": 1, "command": "report", "documents": [RUN, SWEEP], "history": HISTORY}
REPORT = """torch 1.12.1, paddle, jittor and k2 on cuda:0 &gt;
Traceback (most recent call last):
  File "/lib/torch/x.py", line 1, in f
ValueError: (InvalidArgument) first
The above exception was the direct cause of the following exception:
RuntimeError: grad_input must be contiguous
"""

SOUND = {
    read_case: [
        case_text(fields=f"{SYMPTOM}\nobserved.cpu = {{ ok = ['1.2'] }}", dependencies='["torch", "six>1"]'),
        "from torch import nn\nimport os, sys\n",
    ],
    read_results: [json.dumps(each) for each in (RUN, SWEEP, SITE)],
    read_report: [REPORT],
}
PIECES = [
    *"a1.,'\"([{<&#\\/ \n\r\0é",
    ".a",
    "1.",
    "\n# ",
    "\\ud800",
    "\x1b[",
    "&#1",
    "_cuda",
    "Error: ",
    "torch ",
    "(a;",
]


def pumped(text, position, piece, size):
    """The text with a piece repeated at one place: what makes a pattern backtrack, or a parser recurse."""
    position %= len(text) + 1
    return (text[:position] + piece * (size // len(piece)) + text[position:]).encode()


def after(text, mark):
    return text.index(mark) + len(mark)


CASE, SCRIPT = SOUND[read_case]
# name: (reader, text, position, piece)
WORST = {
    "dotted key": (read_case, CASE, after(CASE, "observed"), ".a"),
    "long number": (read_case, CASE, after(CASE, "['1"), "1"),
    "many releases": (read_case, CASE, after(CASE, "ok = ["), "'1.1', "),
    "nested markers": (read_case, CASE.replace("six>1", "six;"), after(CASE, "six") + 1, "("),
    "long import": (read_case, "from \n", 5, "a"),
    "many results": (
        read_results,
        SOUND[read_results][0],
        after(SOUND[read_results][0], '"results": ['),
        json.dumps(RUN["results"][0]) + ",",
    ),
    "nested lists": (read_results, "", 0, "["),
    "long entity": (read_report, REPORT + "&#", len(REPORT) + 2, "1"),
    "long names": (read_report, REPORT, len(REPORT), "_cuda" * 3000 + "\n"),
    "many causes": (read_report, REPORT, 0, REPORT),
}
