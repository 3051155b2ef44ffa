"""Any case file, results file or pasted report gives a result or a clear error, for work in step with its size."""

import copy
import functools
import json
import sys

import jinja2
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from damage import NAME, PIECES, RUN, SITE, SOUND, SWEEP, WORST, answer, pumped, read_results

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")  # re's, about a damaged pattern
EACH_READER = pytest.mark.parametrize("reader", SOUND)
POSITIONS, PIECE = st.integers(0, 3000), st.lists(st.sampled_from(PIECES), min_size=1, max_size=2).map("".join)


@pytest.fixture(scope="module", autouse=True)
def templates_compiled_once(tmp_path_factory):
    """Compiling the site's templates is the same work for any input, and nine tenths of that for a small one."""
    compiled = jinja2.FileSystemBytecodeCache(tmp_path_factory.mktemp("templates"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jinja2, "Environment", functools.partial(jinja2.Environment, bytecode_cache=compiled))
        yield


def assert_clear(refusal):
    assert refusal is None or refusal.startswith(str(NAME))


def work(reader, data):
    """Calls made, which unlike seconds are the same on every run. The benchmarks time what a count cannot see."""
    calls = []
    answer(reader, data)  # imports and caches
    sys.setprofile(lambda *event: calls.append(None))
    try:
        assert_clear(answer(reader, data))
    finally:
        sys.setprofile(None)
    return len(calls)


@EACH_READER
def test_the_sound_inputs_are_read(reader):
    assert [answer(reader, text.encode()) for text in SOUND[reader]] == [None] * len(SOUND[reader])


@EACH_READER
@given(data=st.data(), position=POSITIONS, removed=st.integers(0, 12), inserted=PIECE.map(str.encode) | st.binary())
def test_damaged_bytes_give_a_result_or_an_error_that_names_the_file(reader, data, position, removed, inserted):
    sound = data.draw(st.sampled_from(SOUND[reader])).encode()
    position %= len(sound)
    assert_clear(answer(reader, sound[:position] + inserted + sound[position + removed :]))


@EACH_READER
@settings(max_examples=25)
@given(data=st.data(), position=POSITIONS, piece=PIECE)
def test_ten_times_the_input_is_at_most_eleven_times_the_work(reader, data, position, piece):
    text = data.draw(st.sampled_from(SOUND[reader]))
    small, large = (work(reader, pumped(text, position, piece, size)) for size in (1500, 15_000))
    assert large <= 11 * small


@pytest.mark.parametrize("name", WORST)
def test_the_worst_inputs_known_are_answered_at_the_size_limit_of_a_case(name):
    reader, *shape = WORST[name]
    assert_clear(answer(reader, pumped(*shape, 990_000)))


def places(value, path=()):
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children:
        yield from [(*path, key), *places(child, (*path, key))]


ODD = [None, True, -1, 10**400, float("nan"), "", "\ud800", "torch-" + "1" * 5000, [], {}, [[1]], {"a": {}}]


@example((RUN, ("results", 0, "env")), "torch-" + "1" * 5000)
@example((SITE, ("history", "nights", 0, 1, "ok")), 10**400)
@given(st.sampled_from([(each, path) for each in (RUN, SWEEP, SITE) for path in places(each)]), st.sampled_from(ODD))
def test_any_wrong_value_in_results_gives_a_site_or_an_error_that_names_the_file(place, value):
    document = holder = copy.deepcopy(place[0])
    *parents, key = place[1]
    for parent in parents:
        holder = holder[parent]
    holder[key] = value
    assert_clear(answer(read_results, json.dumps(document).encode()))
