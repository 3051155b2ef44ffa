"""Read an issue or a log as people paste it. None of it is executed, and every pattern here runs in linear time."""

import html
import re
from collections import Counter
from dataclasses import dataclass

from tensorcase.envs.recipes import FRAMEWORKS, outermost
from tensorcase.worker import adapters

MOST_LINE = 20_000  # characters; a notebook's traceback may be pasted as one line
CONTEXT_LINES = 40

RAISED = re.compile(r"(?:^|(?<=[\s`:]))(?:[\w.]{1,80}\.)?([A-Z]\w{0,60}(?:Error|Exception)|Exception)(?::[ \t]*|$)")
DIED = re.compile(
    r"Segmentation fault|Floating point exception|Aborted \(core dumped\)|Fatal Python error|killed by (signal|SIG)"
    r"|FatalError: `|段错误|浮点数例外"
)
WRAPPERS = re.compile(
    r"Caught \w+ in (DataLoader|replica|pin memory)|Blocking queue is killed|DataLoader .{0,40}exit(ed)? unexpectedly"
    r"|ChildFailedError|ProcessRaisedException|CalledProcessError|Traceback \(most recent"
)
ON_CUDA = re.compile(
    r"\bcuda:\d|_cuda\w{0,80}\"|CUDA(Type|Float| error| enabled| out of memory)|cublas|cudnn_\w|\.cuda\.\w+Tensor"
    r"|\.cu:\d|Place\(gpu|\(GPU, |device[ =]+['\"]?(cuda|gpu)",
    re.I,
)
ON_CPU = re.compile(r"device[ =]+['\"]?cpu|_cpu\w{0,80}\"|\(CPU, |Place\(cpu|CPU(Type|Float)")
GPU_IN_USE = re.compile(
    r"CUDA enabled|GPUs used: [1-9]|GPU available: True[^\n]{0,20}used: True|GPU Compute Capability"
)


@dataclass(frozen=True)
class Report:
    text: str
    framework: str | None
    version: str | None
    device: str | None
    type: str | None  # the root exception's; None for a crash, or where only a message was pasted
    message: str | None
    context: str  # the root error with the lines that belong to it, on one line

    @property
    def error(self) -> str | None:
        return ": ".join(filter(None, [self.type, self.message])) or None


def read(text: str, framework: str | None = None) -> Report:
    lines = _clean(text)
    text = "\n".join(lines)
    kind, message, context = _root(lines)
    framework = framework or _framework(text)
    if framework and message is not None:
        whole = adapters.create(framework, "cpu").reason(context, text)
        if whole != context.strip() and whole != context:
            context, message = f"{context}\n{whole}", " ".join(whole.strip().splitlines()[:1])
    if message is None and (native := [line for line in lines if "Check failed" in line]):
        message, context = native[-1][native[-1].find("Check failed") :], native[-1]
    device = _device(f"{message} {context}", text)
    return Report(
        text, framework, framework and _version(framework, text), device, kind, message, " ".join(context.split())
    )


def _clean(text: str) -> list[str]:
    text = re.sub(r"(\x1b|\\x1b|\\033|\\u001b|\^\[|\ufffd|←)?\[[\d;]{1,20}m|\x1b\[[\d;?]{0,20}[A-Za-z]", "", text)
    text = re.sub(r"</?(pre|code|details|summary|br)\b[^<>\n]{0,80}>", "\n", text)
    text = re.sub(r"&#?\w{1,32};?", lambda entity: html.unescape(entity[0]), text)  # it raises on a very long number
    text = re.sub(r"[─-╿❱]", " ", text).replace("：", ": ").replace("\xa0", " ")  # noqa: RUF001
    prefix = re.compile(r"(?:[>\s]|`{3,}\w*|\[rank\d+\]:|E {3}|\d{4}-\d\d-\d\dT[\d:.]+Z){0,200}")
    return [prefix.sub("", line[:MOST_LINE], count=1).rstrip().rstrip("`") for line in text.splitlines()]


def _root(lines: list[str]) -> tuple[str | None, str | None, str]:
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
        return None, died, died or ""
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
    return match[1], message, "\n".join(before * (match[1] == "AssertionError") + own)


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
    between = r"(?:\.__version__| ?version| ?版本号?是?)?[ \t:=(|*'\"`-]{0,40}v?"
    found = re.findall(
        rf"(?<![A-Za-z0-9_-])(?:{called}){between}(\d{{1,3}}(?:\.\d{{1,3}}){{1,3}}(?:(?:a|b|rc|\.dev)\d{{1,10}})?)",
        text,
        re.I,
    )
    return Counter(found).most_common(1)[0][0] if found else None


def _device(error: str, text: str) -> str | None:
    """What the error itself says, or else that a GPU was in use. That one is installed says nothing."""
    if ON_CUDA.search(error):
        return "cuda"
    return "cpu" if ON_CPU.search(error) else "cuda" if GPU_IN_USE.search(text) else None
