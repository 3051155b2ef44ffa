"""Hand out a target's environment, building it first if need be."""

import hashlib
import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

from tensorcase.errors import Broken, NotRun, UsageError
from tensorcase.files import disk_usage, readable_size
from tensorcase.runtime.environments import build, cache, environment, extras, inventory, releases, targets
from tensorcase.runtime.environments.environment import Environment
from tensorcase.runtime.environments.home import cache_folder
from tensorcase.runtime.environments.recipes import FRAMEWORKS
from tensorcase.runtime.environments.targets import Target
from tensorcase.runtime.environments.tools import redact
from tensorcase.streams import Detail, Progress


@contextmanager
def provide(target: Target, check: Callable[[Environment], None], progress: Progress) -> Iterator[Environment]:
    """Yield the environment, safe from removal until the block ends. A build counts only once `check` accepts it."""
    if target.broken:
        raise Broken(target.broken)
    if target.not_run:
        raise NotRun(target.not_run)
    if target.interpreter:
        yield environment.as_it_is(target.framework, target.interpreter)
        return
    assert target.version is not None
    name = targets.cached_name(target.framework, target.version, target.edition) or _release(target).name
    framework, version = target.framework, target.version
    base = layer = cache_folder("envs") / name

    def ensure(root: Path, fill: Callable[[], None]) -> None:
        """Have `fill` make this folder, unless it is already whole and up to date."""
        marker = cache.Marker(_fingerprint(target), str(root))
        if cache.marker(root) == marker and not inventory.vanished(root):
            return
        with cache.building(name, progress):
            if cache.marker(root) == marker:
                if not (root / inventory.FILE).exists():  # built by a release that took none
                    with suppress(Broken):
                        check(environment.built(framework, version, base, root))
                        inventory.take(root)
                if not (gone := inventory.vanished(root)):
                    return
                progress(f"{name}: {gone} has vanished from it, so it is built again")
            if not cache.is_ours(root):
                raise Broken(f"{root} holds files that tensorcase did not put there. Move it, or TENSORCASE_HOME.")
            started = time.monotonic()
            try:
                cache.delete(root)
                fill()
                progress(Detail(f"{name}: checking that it computes correctly"))
                check(environment.built(framework, version, base, root))
                inventory.take(root)
                cache.write_record(root / cache.MARKER, marker)
            except OSError as error:
                raise Broken(f"cannot build {name}: {error}") from None
            finally:
                if not cache.marker(root):
                    cache.delete(root)
            progress(f"{name}: built in {time.monotonic() - started:.0f} s, {readable_size(disk_usage(root))}")
            cache.make_room(name, 0, progress)

    def add_extras() -> None:
        progress(f"{name}: adding {redact(', '.join(wanted))}")
        extras.build(framework, version, base, layer, wanted, target.edition)

    with cache.using(name):
        ensure(base, lambda: build.build(_release(target), base, progress))
        os.utime(base / cache.MARKER)
        if wanted := extras.unsatisfied(base, target.extras):
            layer = base / "with" / _digest(wanted)
            ensure(layer, add_extras)
        yield environment.built(framework, version, base, layer)


def _release(target: Target) -> releases.Release:
    try:
        release = releases.find(target.framework, str(target.version), target.edition)
    except UsageError as error:  # names that the user typed were checked earlier; this one is a matrix's
        raise Broken(str(error)) from None
    if release.python is None:
        raise NotRun(f"{release.name} has no build for {releases.PLATFORM}")
    return release


def _fingerprint(target: Target) -> str:
    """Return a digest that changes when the recipe would build something else."""
    framework = FRAMEWORKS[target.framework]
    recipe = asdict(framework.recipe(str(target.version), target.edition)) | {"versions": None, "gigabytes": None}
    return _digest([recipe, framework.variables])


def _digest(data: object) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:12]
