"""The blocks of a report's Markdown that may be Python."""

import html
import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

OTHER_LANGUAGES = re.compile(r"c|cc|cpp|c\+\+|cuda|cmake|diff|json|ya?ml|toml|xml|html|rust|java")
STARTS_CODE = re.compile(r"[ \t]*(import \w|from [\w.]+ import |>>> |In \[\d*\]:|(def|class) \w+[(:]|\w+ = [\w.]+\()")
INLINE_CALL = re.compile(r"`([\w.]{1,80}\([^`\n]{1,500})`")
PREFORMATTED = re.compile(r"</?(pre|code|details|summary)\b[^<>\n]{0,80}>")


def of(text: str) -> list[str]:
    """Return the fenced and indented blocks, and the code that was posted as prose, in their order.

    If there are none, return the calls that are quoted within its sentences.
    """
    lines = re.split(r"\r\n?|\n", text)
    found, end = list[str](), 0
    for token in MarkdownIt("commonmark").disable(["html_block", "inline"]).parse(text):
        if token.type not in ("fence", "code_block") or token.map is None:
            continue
        start, stop = token.map
        if token.type == "code_block" and any(_unfenced(lines[end:start])):
            continue  # it is the body of a function that was posted as prose
        found += _unfenced(lines[end:start])
        if not OTHER_LANGUAGES.fullmatch(token.info.strip().lower()):
            is_code = STARTS_CODE.match(token.info)  # people start on the line of the fence
            found.append(f"{token.info.strip()}\n{token.content}" if is_code else token.content)
        end = stop
    return [*found, *_unfenced(lines[end:])] or INLINE_CALL.findall(text)


def _unfenced(lines: list[str]) -> Iterator[str]:
    """Yield a stretch of prose from its first line of code on, if it has one."""
    plain = [html.unescape(PREFORMATTED.sub("", line)).strip("`") for line in lines]
    first = next((number for number, line in enumerate(plain) if STARTS_CODE.match(line)), None)
    if first is not None:
        yield "\n".join(plain[first:])
