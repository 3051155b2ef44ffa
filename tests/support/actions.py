"""Enough of GitHub Actions to run a workflow's own steps here, each job in a fresh clone and an empty home."""

import fnmatch
import hashlib
import http.server
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import threading
import venv
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from helpers import CHECKOUT

TOKEN = "the-runs-token"


def git(*arguments, cwd):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *identity, *arguments], cwd=cwd, check=True, capture_output=True, text=True).stdout


def lookup(context, path):
    for key in path.split("."):
        context = context.get(key, "") if isinstance(context, dict) else ""
    return context


def evaluate(expression, context):
    def translated(token):
        word = token[0]
        if word[0] == "'" or word == "!=" or word in context["functions"]:
            return word
        return {"&&": " and ", "||": " or ", "!": " not "}.get(word) or f"lookup(context, {word!r})"

    source = re.sub(r"'[^']*'|!=|&&|\|\||!|[A-Za-z_][\w.-]*", translated, expression)
    return eval(source.strip(), {"lookup": lookup, "context": context, **context["functions"]})


def filled(value, context):
    return re.sub(r"\$\{\{(.*?)\}\}", lambda found: str(evaluate(found[1], context)), str(value))


def holds(owner, context, *, succeeded):
    condition = str(owner.get("if", "")).removeprefix("${{").removesuffix("}}")
    if "cancelled()" not in condition and not succeeded:
        return False
    return not condition or bool(evaluate(condition, context))


@dataclass
class Job:
    name: str
    result: str  # success, failure, skipped or queued
    outputs: dict = field(default_factory=dict)
    log: str = ""
    summary: str = ""


class Repository:
    """What lasts from one run to the next: the branches, the cache and the published site."""

    def __init__(self, folder, *, keep):
        """It holds this checkout, but of the cases only those that `keep` names."""
        self.folder, self.origin, self.cache, self.pages = folder, *(folder / n for n in ("origin", "cache", "pages"))
        self.cache.mkdir()
        names = git("ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT).split("\0")
        for name in filter(None, names):
            is_case = re.fullmatch(r"cases/(torch|paddle|k2|jittor)/.*", name)
            if (CHECKOUT / name).exists() and (not is_case or Path(name).name.startswith(keep)):
                (self.origin / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(CHECKOUT / name, self.origin / name)
        for command in ["init", "-b", "main"], ["add", "."], ["commit", "-m", "All"]:
            git(*command, cwd=self.origin)
        self.workflow = yaml.safe_load((self.origin / ".github/workflows/nightly.yml").read_text())
        self.runs = 0

    def run(self, variables, machines, *, gpu_runner=None, branch="main"):
        """`machines` are variables that every runner has; `gpu_runner`, those of the GPU's, unless it is offline."""
        self.runs += 1
        run = Run(self, variables, machines, gpu_runner, branch)
        with run.api():
            for name, job in self.workflow["jobs"].items():
                run.start(name, job)
        return run


class Run:
    def __init__(self, repository, variables, machines, gpu_runner, branch):
        self.repository, self.machines, self.gpu_runner = repository, machines, gpu_runner
        self.artifacts = repository.folder / f"artifacts-{repository.runs}"
        self.artifacts.mkdir()
        self.jobs: dict[str, list[Job]] = {}
        github = {"run_id": repository.runs, "run_attempt": 1, "ref_name": branch, "token": TOKEN}
        self.context = {"vars": variables, "github": {**github, "event": {"repository": {"default_branch": "main"}}}}

    @property
    def results(self):
        return {job.name: job.result for jobs in self.jobs.values() for job in jobs}

    @property
    def log(self):
        return "\n".join(f"=== {job.name}\n{job.log[-3000:]}" for jobs in self.jobs.values() for job in jobs)

    @contextmanager
    def api(self):
        run = self

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                asked = self.path, self.headers["Authorization"]
                known = f"/repos/us/tensorcase/actions/runs/{run.repository.runs}/jobs", f"Bearer {TOKEN}"
                self.send_response(200 if asked == known else 404)
                self.end_headers()
                jobs = [{"name": n, "status": r if r == "queued" else "completed"} for n, r in run.results.items()]
                self.wfile.write(json.dumps({"jobs": jobs}).encode())

            def log_message(self, *arguments):
                pass

        with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
            self.api_url = f"http://127.0.0.1:{server.server_port}"
            threading.Thread(target=server.serve_forever).start()
            try:
                yield
            finally:
                server.shutdown()

    def start(self, key, job):
        names = job.get("needs", [])
        needed = {name: self.jobs[name] for name in ([names] if isinstance(names, str) else names)}
        results = {each.result for jobs in needed.values() for each in jobs}
        functions = {"cancelled": lambda: False, "fromJSON": json.loads, "hashFiles": None}
        functions |= {"startsWith": str.startswith, "endsWith": str.endswith}
        needs = {name: {"outputs": jobs[-1].outputs} for name, jobs in needed.items()}
        context = {**self.context, "needs": needs, "functions": functions}
        if "queued" in results:
            self.jobs[key] = [Job(job["name"], "queued")]
        elif not holds(job, context, succeeded=results <= {"success"}):
            self.jobs[key] = [Job(job["name"], "skipped")]
        else:
            matrix = job.get("strategy", {}).get("matrix", {}).get("env")
            envs = evaluate(matrix[3:-2], context) if matrix else [None]
            with ThreadPoolExecutor(2) as pool:
                self.jobs[key] = list(pool.map(lambda env: self.job(job, {**context, "matrix": {"env": env}}), envs))

    def job(self, job, context):
        name, on_gpu = filled(job["name"], context), "self-hosted" in job["runs-on"]
        if on_gpu and self.gpu_runner is None:
            return Job(name, "queued")
        with tempfile.TemporaryDirectory(dir=self.repository.folder) as folder:
            return Runner(self, Path(folder), job, context, self.gpu_runner if on_gpu else {}).work(name)


class Runner:
    def __init__(self, run, folder, job, context, variables):
        self.run, self.folder, self.job, self.log = run, folder, job, ""
        self.home, self.workspace, self.may_push = folder / "home", folder / "workspace", False
        for each in self.home, self.workspace:
            each.mkdir()
        settings = {**run.repository.workflow.get("env", {}), **job.get("env", {})}
        functions = {**context["functions"], "hashFiles": self.hash_files}
        self.context = {**context, "steps": {}, "functions": functions}
        self.context["env"] = {name: filled(value, context) for name, value in settings.items()}
        ours = ("TENSORCASE_", "XDG_", "PYTEST_", "GITHUB_", "VIRTUAL_ENV")
        self.variables = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        self.variables |= {**run.machines, **variables, **self.context["env"], "HOME": str(self.home)}
        self.variables |= {"GITHUB_OUTPUT": str(folder / "output"), "GITHUB_STEP_SUMMARY": str(folder / "summary")}
        self.variables |= {"GITHUB_API_URL": run.api_url, "GITHUB_REPOSITORY": "us/tensorcase"}
        self.variables["GITHUB_RUN_ID"] = str(run.repository.runs)

    def hash_files(self, pattern):
        contents = [path.read_bytes() for path in sorted(self.workspace.glob(pattern))]
        return hashlib.sha256(b"".join(contents)).hexdigest() if contents else ""

    def work(self, name):
        succeeded = True
        for step in self.job["steps"]:
            outcome, outputs = "skipped", {}
            if holds(step, self.context, succeeded=succeeded):
                outputs = self.command(step) if "run" in step else self.action(step)
                outcome = "failure" if outputs is None else "success"
            succeeded &= outcome != "failure" or step.get("continue-on-error", False)
            self.context["steps"][step.get("id")] = {"outcome": outcome, "outputs": outputs or {}}
        outputs = {key: filled(value, self.context) for key, value in self.job.get("outputs", {}).items()}
        summary = (self.folder / "summary").read_text() if (self.folder / "summary").exists() else ""
        return Job(name, "success" if succeeded else "failure", outputs, self.log, summary)

    def command(self, step):
        (self.folder / "output").write_text("")
        own = {name: filled(value, self.context) for name, value in step.get("env", {}).items()}
        done = subprocess.run(
            ["bash", "-e", "-c", filled(step["run"], self.context)],
            cwd=self.workspace,
            env={**self.variables, **own},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.log += "" if "pip install" in step["run"] and not done.returncode else done.stdout
        lines = (self.folder / "output").read_text().splitlines()
        return None if done.returncode else dict(line.split("=", 1) for line in lines)

    def action(self, step):
        """An action or an input that is not imitated here is an error."""
        name = re.sub(r"\W", "_", step["uses"].partition("@")[0].removeprefix("actions/"))
        inputs = {key.replace("-", "_"): filled(value, self.context) for key, value in step.get("with", {}).items()}
        return getattr(self, name)(**inputs) or {}

    def path(self, text):
        return self.home / text[2:] if text.startswith("~/") else self.workspace / text

    def checkout(self, persist_credentials, fetch_depth="1"):
        depth = [] if fetch_depth == "0" else ["--depth", fetch_depth]
        git("clone", *depth, self.run.repository.origin.as_uri(), ".", cwd=self.workspace)
        if persist_credentials != "True" or self.job["permissions"].get("contents") != "write":
            git("remote", "set-url", "--push", "origin", "/nowhere", cwd=self.workspace)

    def setup_python(self, python_version):
        """It sees the tests' own packages, which spares each job their download."""
        venv.create(self.folder / "python", symlinks=True)
        packages = next(self.folder.glob("python/lib/*/site-packages"))
        (packages / "~tests.pth").write_text(sysconfig.get_path("purelib"))
        self.variables["PATH"] = f"{self.folder}/python/bin:{self.variables['PATH']}"
        self.variables["PIP_NO_BUILD_ISOLATION"] = "0"  # which to pip means yes: the build backend is among them
        assert sys.version_info >= tuple(map(int, python_version.split(".")))

    def cache_restore(self, path, key, restore_keys):
        entries = sorted(self.run.repository.cache.iterdir(), key=lambda each: (each.name == key, each.stat().st_mtime))
        found = [each for each in entries if each.name == key or each.name.startswith(restore_keys)]
        if found:
            copy(found[-1] / "content", self.path(path))
        return {"cache-primary-key": key, "cache-hit": str(found[-1].name == key).lower() if found else ""}

    def cache_save(self, path, key):
        copy(self.path(path), self.run.repository.cache / key / "content")

    def upload_artifact(self, name, path, retention_days="", overwrite=""):
        if self.path(path).exists():
            shutil.copytree(self.path(path), self.run.artifacts / name)

    def download_artifact(self, path, name=None, pattern=None, merge_multiple="True"):
        names = [name] if name else fnmatch.filter(os.listdir(self.run.artifacts), pattern)
        for each in names:
            copy(self.run.artifacts / each, self.path(path) / ("" if merge_multiple == "True" else each))

    def upload_pages_artifact(self, name, path):
        shutil.copytree(self.path(path), self.run.artifacts / name)

    def deploy_pages(self, artifact_name):
        shutil.rmtree(self.run.repository.pages, ignore_errors=True)
        shutil.copytree(self.run.artifacts / artifact_name, self.run.repository.pages)


def copy(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, symlinks=True, dirs_exist_ok=True)
    else:
        shutil.copy(source, target)
