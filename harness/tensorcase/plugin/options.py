"""Our pytest options. Each is `--tensorcase-NAME`, and `--NAME` too for as long as no other plugin wants that."""

import argparse
from pathlib import Path
from typing import Any

import pytest

from tensorcase.plugin.plan import DEFAULT_TIMEOUT

PREFIX = "--tensorcase-"
REPEATABLE: dict[str, Any] = {"action": "append", "default": []}
# name: (where its value goes, what the value is, its help, further settings)
OPTIONS: dict[str, tuple[str, str | None, str, dict[str, Any]]] = {
    "env": ("tc_env", "ENV", "an environment, such as k2-1.14 (repeatable)", REPEATABLE),
    "matrix": ("tc_matrix", "NAME", "founding (the default), latest, full or nightly", {}),
    "python": ("tc_python", "PATH", "an interpreter to use as it is", REPEATABLE),
    "with": ("tc_with", "PACKAGE", "a package to add on top (repeatable)", REPEATABLE),
    "variable": ("tc_variable", "NAME=VALUE", "an environment variable for the framework (repeatable)", REPEATABLE),
    "framework": ("tc_framework", "NAME", "only this framework's environments", {}),
    "device": ("tc_device", "DEVICE", "cpu (the default) or cuda", {"default": "cpu"}),
    "case-timeout": ("tc_timeout", "SECONDS", "for one case", {"type": float, "default": DEFAULT_TIMEOUT}),
    "json": ("tc_json", "FILE", "write the results there", {"type": Path}),
    "record": ("tc_record", None, "write the verdicts into the case files", {"action": "store_true"}),
    "budget": ("tc_budget", "SECONDS", "also run the properties, for this long", {"type": float}),
    "checks": ("tc_checks", "N", "also run the properties, for at most this many checks", {"type": int}),
    "first-finding": ("tc_first_finding", None, "stop the sweep at its first new finding", {"action": "store_true"}),
    "op": ("tc_op", "NAME", "sweep only this operator (repeatable)", REPEATABLE),
    "seed": ("tc_seed", "N", "of the sweep's drawn rounds", {"type": int, "default": 0}),
    "fresh": ("tc_fresh", None, "ignore the sweep's known findings", {"action": "store_true"}),
    "replay": ("tc_replay", None, "try only the sweep's known findings", {"action": "store_true"}),
    "mode": ("tc_mode", "NAME", "sweep in this mode, or in all (repeatable)", REPEATABLE),
    "save": ("tc_save", "DIR", "write each finding there as a case", {}),
    "operators": ("tc_operators", "FILE", "sweep the operators that this file declares", {}),
    "against": ("tc_against", "ENV", "also compare each answer with that of another release or framework", {}),
}


def add(parser: pytest.Parser, plugins: pytest.PytestPluginManager) -> None:
    """A plugin or a conftest.py may be loaded after us, so the short names step aside while each adds its options."""
    group, actions = parser.getgroup("tensorcase"), _actions(parser)
    for name, (dest, metavar, told, settings) in OPTIONS.items():
        short = [] if f"--{name}" in actions else [f"--{name}"]
        shown = {"metavar": metavar} if metavar else {}
        group.addoption(PREFIX + name, *short, dest=dest, help=told, **shown, **settings)
    ours = {f"--{name}": actions[PREFIX + name] for name in OPTIONS}

    def step_aside(hook: str, *details: object) -> None:
        for short, action in ours.items() if hook == "pytest_addoption" else ():
            if actions.get(short) is action:
                del actions[short]

    def step_back(outcome: object, hook: str, *details: object) -> None:
        for short, action in ours.items() if hook == "pytest_addoption" else ():
            if actions.setdefault(short, action) is not action:
                action.option_strings = action.option_strings[:1]

    plugins.add_hookcall_monitoring(step_aside, step_back)


def _actions(parser: pytest.Parser) -> dict[str, argparse.Action]:
    return parser.optparser._option_string_actions  # argparse has no public way to withdraw a name


def given_to_others(config: pytest.Config) -> list[str]:
    """Lines on the short names in this command that the user may have meant for us."""
    actions, given = _actions(config._parser), {str(word).partition("=")[0] for word in config.invocation_params.args}
    return [
        f"tensorcase: --{name} is another plugin's option here. Ours is {PREFIX}{name}."
        for name in OPTIONS
        if f"--{name}" in given and PREFIX + name not in given and actions[f"--{name}"] is not actions[PREFIX + name]
    ]
