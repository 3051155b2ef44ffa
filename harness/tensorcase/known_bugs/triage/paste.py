"""Read an issue or a log as people paste it. None of it is executed, and every pattern here runs in linear time."""

import html
import itertools
import re
from collections import Counter
from dataclasses import dataclass, field

from tensorcase import frameworks
from tensorcase.frameworks import phrases
from tensorcase.known_bugs.triage.frames import Place, place
from tensorcase.runtime.environments.recipes import FRAMEWORKS, outermost

MAX_BYTES = 10_000_000
MOST_LINE = 20_000  # characters; a notebook's traceback may be pasted as one line
CONTEXT_LINES = 40

PHRASES = phrases.pooled()
RAISED = re.compile(r"(?:^|(?<=[\s`:]))(?:[\w.]{1,80}\.)?([A-Z]\w{0,60}(?:Error|Exception)|Exception)(?::[ \t]*|$)")
DIED = re.compile(
    r"Segmentation fault|Floating point exception|Aborted \(core dumped\)|Fatal Python error|killed by (signal|SIG)"
    r"|段错误|浮点数例外|^Aborted$|^(free|malloc|munmap_chunk)\(\): |^double free or corr|^corrupted size"
    f"|{PHRASES.crash}"
)
SIGNALS = {
    "SIGFPE": "Floating|SIGFPE|浮点|arithmetic|signal 8",
    "SIGSEGV": "Segmentation|SIGSEGV|段错误|signal 11",
    "SIGABRT": "[Aa]bort|SIGABRT",
}
ABORT = re.compile(
    r"(?:terminate called after throwing an instance of '|uncaught exception of type )([\w:]{1,80}\w)'?:? ?"
)
OPERATOR = re.compile(PHRASES.operator)
WRAPPERS = re.compile(
    r"DataLoader .{0,40}exit(ed)? unexpectedly|CalledProcessError|Traceback \(most recent|" + PHRASES.passed_on
)
ON_CUDA = re.compile(
    r"\bcuda:\d|CUDA (error|out of memory)|cublas|cudnn_\w|\.cu:\d|device[ =]+['\"]?(cuda|gpu)|" + PHRASES.on_cuda, re.I
)
ON_CPU = re.compile(r"device[ =]+['\"]?cpu|" + PHRASES.on_cpu)
SAID_CPU = re.compile(r"\bCPU[ -]only\b|\bonly (on )?(the |a )?CPU\b|[(\uff08]CPU[)\uff09]|\bdevice: cpu\b", re.I)
GPU_IN_USE = re.compile(
    r"GPUs used: [1-9]|GPU available: True[^\n]{0,20}used: True|\b[Dd]evice: cuda\b|" + PHRASES.gpu_in_use
)

Root = tuple[str | None, str | None, str, int]  # an error's type, message and context, and the number of its line


@dataclass(frozen=True)
class Report:
    """A pasted failure, with the framework, release and root error that were read from it."""

    text: str
    framework: str | None
    version: str | None
    device: str | None
    type: str | None  # the root exception's; None for a crash, or where only a message was pasted
    message: str | None
    context: str  # the root error with the lines that belong to it, on one line
    place: Place = field(default_factory=Place)

    @property
    def said(self) -> str:
        """The root error; or for a bare message, which has no line that raises it, the start of the text."""
        return self.context or " ".join(self.text[:4000].split())

    @property
    def died(self) -> bool:
        """Whether the process ended with no exception."""
        return self.type is None and bool(DIED.search(self.context))

    @property
    def signal(self) -> str | None:
        """That it died of."""
        return next((name for name, pattern in SIGNALS.items() if re.search(pattern, self.context)), None)

    @property
    def operator(self) -> str | None:
        """The operator that the error names, as Paddle's do."""
        found = OPERATOR.search(self.context)
        return found[found.lastindex or 0] if found else None

    @property
    def error(self) -> str | None:
        return ": ".join(filter(None, [self.type, self.message])) or None


def read(text: str, framework: str | None = None) -> Report:
    lines = _clean(text)
    text = "\n".join(lines)
    kind, message, context, number = _first_of(_root(lines), lines)
    framework = framework or _framework(text)
    if framework and message is not None:
        whole = frameworks.create(framework, "cpu").root_cause(context, text)
        if whole != context.strip() and whole != context:
            context, message = f"{context}\n{whole}", " ".join(whole.strip().splitlines()[:1])
    if kind is None and (native := [line for line in lines if "Check failed" in line]):
        message, context = native[-1][native[-1].find("Check failed") :], native[-1]
    device = _device(f"{message} {context}", text)
    version = framework and _version(framework, text)
    return Report(text, framework, version, device, kind, message, " ".join(context.split()), place(lines[:number]))


def _clean(text: str) -> list[str]:
    text = re.sub(r"(\x1b|\\x1b|\\033|\\u001b|\^\[|\ufffd|←)?\[[\d;]{1,20}m|\x1b\[[\d;?]{0,20}[A-Za-z]", "", text)
    text = re.sub(r"</?(pre|code|details|summary|br)\b[^<>\n]{0,80}>", "\n", text)
    text = re.sub(r"&#?\w{1,32};?", lambda entity: html.unescape(entity[0]), text)  # it raises on a very long number
    text = re.sub(r"[─-╿❱]", " ", text).replace("：", ": ").replace("\xa0", " ")  # noqa: RUF001
    prefix = re.compile(r"(?:[>\s]|`{3,}\w*|\[rank\d+\]:|E {3}|\d{4}-\d\d-\d\dT[\d:.]+Z){0,200}")
    return [prefix.sub("", line[:MOST_LINE], count=1).rstrip().rstrip("`") for line in text.splitlines()]


def _first_of(root: Root, lines: list[str]) -> Root:
    """A C++ exception that nothing caught, unless Python's came before it. The later only follows from the earlier."""
    for number, line in enumerate(lines[: root[3]] if root[0] else lines):
        if ("terminate called" in line or "uncaught" in line) and (found := ABORT.search(line)):
            after = [line[found.end() :], *lines[number + 1 : number + 1 + CONTEXT_LINES]]
            own = [each.removeprefix("what():").strip() for each in after if each.removeprefix("what():").strip()]
            own = list(itertools.takewhile(lambda each: not (DIED.search(each) or each.startswith("frame #")), own))
            message = next((each for each in own if RAISED.match(each)), own[0] if own else "")
            return found[1], message, "\n".join(own[own.index(message) :] if own else ()), 0
    return root


def _root(lines: list[str]) -> Root:
    """The last error that is not a wrapper, or its cause. One that starts a line counts before one in prose."""
    found: list[tuple[int, re.Match[str]]] = []
    for number, line in enumerate(lines):
        match = ("Error" in line or "Exception" in line) and RAISED.search(line)
        is_code = line.startswith(("raise ", "except ", "class ", "FatalError"))
        if match and not (is_code or WRAPPERS.search(line)) and (match.start() == 0 or match.end() < len(line)):
            found.append((number, match))
    proper = [pair for pair in found if pair[1].start() == 0] or found
    if not proper:
        died = next((line for line in reversed(lines) if DIED.search(line)), None)
        return None, died, died or "", 0
    while len(proper) > 1 and any("was the direct cause" in line for line in lines[proper[-2][0] : proper[-1][0]]):
        proper.pop()
    number, match = proper[-1]
    own = [lines[number][match.end() :]]
    for line in lines[number + 1 : number + 1 + CONTEXT_LINES]:
        if line.startswith(("Traceback", "During handling", "The above exception")) or RAISED.match(line):
            break
        own.append(line)
    before = [line for line in lines[max(0, number - 3) : number] if line.strip("^~ ")][-1:]
    # A bare AssertionError says nothing, so the line that raised it stands in.
    message = own[0].strip(" `*") or next((line for line in own[1:2] if line), "") * (match[1] != "AssertionError")
    return match[1], message, "\n".join(before * (match[1] == "AssertionError") + own), number


def _framework(text: str) -> str | None:
    """Tracebacks and native messages say more than a list of installed packages does."""
    strong = {name: len(re.findall(each.signs, text)) for name, each in FRAMEWORKS.items()}
    weak = {
        name: len(re.findall(rf"(?<![A-Za-z0-9_-])({each.called})(?![A-Za-z0-9])", text, re.I))
        for name, each in FRAMEWORKS.items()
    }
    for counts in strong, weak:
        if present := {name for name, count in counts.items() if count}:
            return max(sorted(outermost(present) if counts is strong else present), key=counts.__getitem__)
    return None


def _version(framework: str, text: str) -> str | None:
    called = FRAMEWORKS[framework].called
    between = r"(?:\.__version__|[ _-]?version| ?版本号?是?)?[ \t:=(|*'\"`-]{0,40}v?"
    found = re.findall(
        rf"(?<![A-Za-z0-9_-])(?:{called}){between}(\d{{1,3}}(?:\.\d{{1,3}}){{1,3}}(?:(?:a|b|rc|\.dev)\d{{1,10}})?)",
        text,
        re.I,
    )
    return Counter(found).most_common(1)[0][0] if found else None


def _device(error: str, text: str) -> str | None:
    """What the error says; or else that a GPU was in use, or only the CPU. That one is installed says nothing."""
    if ON_CUDA.search(error):
        return "cuda"
    if ON_CPU.search(error):
        return "cpu"
    return "cuda" if GPU_IN_USE.search(text) else "cpu" if SAID_CPU.search(text) else None
