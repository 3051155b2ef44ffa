"""Which earlier result each of tonight's is compared with, and which environments have none."""

from collections import defaultdict
from dataclasses import replace

from tensorcase.report.history import UNINFORMATIVE, History
from tensorcase.report.night import Night, Shard


def tested(night: Night) -> set[Shard]:
    """The sweeps, and the runs that gave a verdict which can be compared."""
    results = night.results.values()
    return {*night.sweeps, *(Shard(each.env, each.device) for each in results if each.verdict not in UNINFORMATIVE)}


def uncompared(night: Night, previous: Night | None, history: History) -> dict[Shard, str]:
    """The tested shards of which nothing can be compared, each with the reason."""
    earlier = {Shard(env, device) for _, env, device in history.spells}
    compared = set(previous.sweeps) if previous else set()
    for key, result in night.results.items():
        if result.verdict not in UNINFORMATIVE and history.last_verdict(key):
            compared.add(Shard(result.env, result.device))
    return {
        shard: "none of its cases has an earlier verdict" if shard in earlier else "it has no earlier results"
        for shard in sorted(tested(night) - compared)
    }


def paired(night: Night, history: History) -> History:
    """The history, with the results of each framework's only environment under the name of tonight's only one.

    So two runs are compared though one is of a release, and the other of another release or the user's own build.
    """
    now = _only_environments({Shard(env, device) for _, env, device in night.results})
    then = _only_environments({Shard(env, device) for _, env, device in history.spells})
    spells = {}
    for (case, env, device), own in history.spells.items():
        place = Shard(env, device).framework, device
        name = now.get(place, env) if place in then else env
        spells[case, name, device] = own if name == env else [each._replace(version=env) for each in own]
    return replace(history, spells=spells)


def _only_environments(shards: set[Shard]) -> dict[tuple[str, str], str]:
    """By framework and device, where there is just one."""
    names: dict[tuple[str, str], list[str]] = defaultdict(list)
    for shard in shards:
        names[shard.framework, shard.device].append(shard.env)
    return {place: own[0] for place, own in names.items() if len(own) == 1}
