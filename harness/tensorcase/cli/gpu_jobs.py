"""`python -m tensorcase.cli.gpu_jobs`: in a GitHub workflow, wait for the GPU jobs while they are getting anywhere.

A job that `needs` them would wait a whole day for a runner that is offline.
"""

import os
import time
from typing import Annotated

import typer

from tensorcase.cli.entry_point import start
from tensorcase.errors import UsageError
from tensorcase.runtime.environments import web

SUFFIX = " on CUDA"  # of the jobs' names in nightly.yml
POLL_SECONDS = 20

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.command()
def wait(
    minutes: Annotated[float, typer.Option(min=0, help="The longest wait.")] = 90,
    idle_minutes: Annotated[float, typer.Option(min=0, help="The longest wait while none of them is running.")] = 2,
) -> None:
    """Return when the GPU jobs of this run have ended, when no runner takes them, or at the time limit."""
    deadline, last_busy = time.monotonic() + 60 * minutes, time.monotonic()
    while unfinished := {name: status for name, status in _jobs().items() if status != "completed"}:
        if "in_progress" in unfinished.values():
            last_busy = time.monotonic()
        left = min(deadline, last_busy + 60 * idle_minutes) - time.monotonic()
        if left <= 0:
            print("Reporting without " + ", ".join(f"{name} ({status})" for name, status in unfinished.items()))
            return
        time.sleep(min(left, POLL_SECONDS))


def _jobs() -> dict[str, str]:
    try:
        url: str | None = "{GITHUB_API_URL}/repos/{GITHUB_REPOSITORY}/actions/runs/{GITHUB_RUN_ID}/jobs".format_map(
            os.environ
        )
        headers = {"Authorization": f"Bearer {os.environ['GH_TOKEN']}"}
    except KeyError as name:
        raise UsageError(f"{name} is not set. This is a step of nightly.yml.") from None
    jobs: dict[str, str] = {}
    while url:
        response = web.fetch("GET", url, headers)
        jobs |= {job["name"]: job["status"] for job in response.json()["jobs"] if job["name"].endswith(SUFFIX)}
        url = response.links.get("next", {}).get("url")
    return jobs


if __name__ == "__main__":
    start(app, "python -m tensorcase.cli.gpu_jobs")
