"""When a run is stopped or killed: xdist's workers go with it, and what they had in hand is not lost."""

import os
import signal
import time
from collections.abc import Generator
from contextlib import ExitStack, suppress
from typing import Any

import pytest

from tensorcase import signals
from tensorcase.plugin import payloads
from tensorcase.plugin.case_ledger import CASE_LEDGER
from tensorcase.plugin.payloads import PAYLOAD, Payload
from tensorcase.plugin.sweep_ledger import SWEEP_LEDGER
from tensorcase.runtime.worker import reaper


class Interrupts:
    """A pytest plugin that passes a stop on to xdist's workers, and gathers the payloads of unfinished items."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._items: list[pytest.Item] = []
        self._pids: dict[str, int] = {}  # of xdist's workers on this machine, by their ids
        self._nodes: dict[Any, int] = {}  # the same, by xdist's object for each
        stack = ExitStack()
        stack.enter_context(signals.orderly_stop())
        config.add_cleanup(stack.close)
        if getattr(config, "workerinput", {}).get("tensorcase_is_child"):
            reaper.end_with_parent(signal.SIGKILL)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._items = session.items

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_newgateway(self, gateway: Any) -> None:
        if gateway.spec.popen and not gateway.spec.via:
            self._pids[gateway.id] = gateway.remote_exec("import os; channel.send(os.getpid())").receive()

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        if node.gateway.id in self._pids:
            node.workerinput["tensorcase_is_child"] = True
            self._nodes[node] = self._pids[node.gateway.id]

    def pytest_keyboard_interrupt(self) -> None:
        in_hand = [item.stash[PAYLOAD] for item in self._items if PAYLOAD in item.stash]
        if hasattr(self._config, "workeroutput"):
            self._config.workeroutput["tensorcase"] = [payloads.dumps(each) for each in in_hand]
            return
        for payload in in_hand + self._stop_nodes():
            self._config.stash[CASE_LEDGER].add(payload)
            self._config.stash[SWEEP_LEDGER].add(payload)

    def _stop_nodes(self) -> list[Payload]:
        """Stop the workers on this machine, and return the payloads that they had in hand."""

        def busy() -> list[int]:
            living = [(node, pid) for node, pid in self._nodes.items() if node.gateway.hasreceiver()]
            return [pid for node, pid in living if not hasattr(node, "workeroutput")]

        for pid in busy():
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGTERM)
        deadline = time.monotonic() + signals.CLEARING_UP_SECONDS
        while busy() and time.monotonic() < deadline:
            time.sleep(0.02)
        texts = (text for node in self._nodes for text in getattr(node, "workeroutput", {}).get("tensorcase", ()))
        return [payloads.loads(text) for text in texts]

    @pytest.hookimpl(wrapper=True)
    def pytest_sessionfinish(self) -> Generator[None, None, None]:
        with signals.undisturbed():
            yield
