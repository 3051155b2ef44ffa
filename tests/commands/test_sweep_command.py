"""Known findings, seeds, budgets and the sweep's other options, on real frameworks."""

import re

import pytest

from helpers import (
    BUGGY,
    CHECKOUT,
    MENDED,
    MINE,
    NEWEST,
    SMALL_TORCH,
    TORCH,
    at_most,
    call,
    extended,
    pytest_command,
    sweep,
    tensorcase,
    with_json,
)


def test_a_recorded_finding_is_green_until_it_goes_and_red_if_it_returns(tmp_path):
    def step(code, *options):
        (tmp_path / "mine.py").write_text(MINE + code)
        done = sweep("--env", SMALL_TORCH, "--operators", "mine.py", *at_most(100), *options, cwd=tmp_path)
        return done.status, [each["status"] for each in done.document["findings"] + done.document["gone"]]

    assert step(BUGGY) == (1, ["new"])
    assert step(BUGGY, "--record") == (0, ["new"])
    assert step(BUGGY, "--seed", "5") == (0, ["known"])
    assert step(MENDED) == (1, ["gone"])
    assert step(MENDED, "--record") == (0, ["gone"])
    assert step(BUGGY) == (1, ["new"])
    assert sorted(path.name for path in tmp_path.iterdir()) == ["mine.findings.jsonl", "mine.py"]


def test_a_finding_that_reads_unwritten_memory_is_not_gone_when_that_happens_to_be_zeros(tmp_path):
    def step(body):
        (tmp_path / "mine.py").write_text(f"{MINE}import torch\ndef mine(x):\n    return {body}\n")
        done = sweep("--env", SMALL_TORCH, "--operators", "mine.py", *at_most(100), "--record", cwd=tmp_path)
        return [each["status"] for each in done.document["findings"] + done.document["gone"]]

    assert step("x + (not x.is_contiguous())") == ["new"]
    # A block this large comes straight from the kernel, so it is zeros unless it has been made dirty.
    assert step("x + (0 if x.is_contiguous() else torch.empty(10**7)[999])") == ["known"]


def test_the_documented_operator_is_sound_and_its_documented_slip_is_found(tmp_path):
    source = re.search(r"```python\n(# /// script.*?)```", (CHECKOUT / "docs/operators.md").read_text(), re.DOTALL)[1]
    options = ["--env", "torch-1.12.1", "--operators", tmp_path / "cube.py", *at_most(500)]
    (tmp_path / "cube.py").write_text(source)
    assert sweep(*options).status == 0
    (tmp_path / "cube.py").write_text(source.replace("3 * x**2", "2 * x**2"))
    assert [each["property"] for each in sweep(*options).document["findings"]] == ["gradient"]


@pytest.mark.parametrize(
    ("env", "op", "outcome", "told"),
    [
        ("torch-1.12.1", "masked_select", "wrong-result", "x is transposed"),
        ("k2-1.14", "get_arc_post", "exception", "Expected stride: 1"),
        extended("paddle-2.5.1", "cross", "crash", "needs no gradient"),
        extended("jittor-1.3.8.5", "floor_divide", "crash", "SIGFPE"),
        # By number, since the release after these may mend them.
        extended("torch-2.16.0", "lcm", "crash", "SIGFPE"),
        extended("paddle-3.3.1", "as_complex", "wrong-result", "as with contiguous operands"),
        extended("k2-1.23.4", "get_forward_scores", "exception", "Expected stride: 1"),
        extended("jittor-1.3.11.0", "floor_divide", "crash", "SIGFPE"),
    ],
)
def test_a_real_bug_of_each_framework_is_found_from_nothing(env, op, outcome, told):
    checks = 1 if env.startswith("jittor") else 250  # it compiles a kernel for each
    done = sweep("--env", env, "--op", op, "--fresh", *at_most(checks))
    assert any(each["outcome"] == outcome and told in each["message"] for each in done.document["findings"]), done.out


@pytest.mark.extended
def test_against_finds_where_two_releases_disagree(tmp_path):
    (tmp_path / "mine.py").write_text(MINE + "def mine(x):\n    return x * hasattr(torch, 'linalg')\n")
    options = ["--env", "torch-1.12.1", "--operators", tmp_path / "mine.py", *at_most(100)]
    (finding,) = sweep(*options, "--against", TORCH).document["findings"]
    assert (finding["property"], "the other release" in finding["message"]) == ("agreement", True)


def test_a_sweep_that_reached_few_of_its_operators_says_so_and_is_not_green():
    done = sweep("--env", SMALL_TORCH, "--budget", "0.01", "-n", "1")
    assert (done.status, "since the budget ended" in done.out) == (3, True), done.out


@pytest.mark.extended
@pytest.mark.parametrize(("framework", "checks_each"), [("torch", 8), ("paddle", 8), ("k2", 8), ("jittor", 4)])
def test_each_reference_and_form_of_the_catalogue_runs(framework, checks_each):
    from tensorcase.operators import built_in
    from tensorcase.search.sweep.settings import Settings

    others = {each.name for each in built_in.operators() if set(each.spellings) != {"jittor"}}
    shared = {each.named_for("jittor").name for each in built_in.operators() if each.name in others}

    def is_due(each):  # each of Jittor's costs a compilation, so what it shares is left to the others
        return (each.numpy or each.forms) and (framework != "jittor" or each.name not in shared)

    due = {op: several for op, several in Settings(1).operators(framework).items() if any(map(is_due, several))}
    is_listed = framework in ("torch", "paddle")
    chosen = Settings(1).operators(framework) if is_listed else due
    checks = checks_each * sum(map(len, chosen.values()))
    done = sweep("--env", NEWEST[framework], *at_most(checks), *(f"--op={op}" for op in due if not is_listed))
    (environment,) = done.document["environments"]
    assert (environment["broken"], bool(environment["api"])) == (None, is_listed)
    if is_listed:
        api = environment["api"]
        assert len(api["left_out"]) == api["functions"] - api["swept"] < 0.12 * api["functions"], api
        assert api["left_out"]["randn"].startswith("its answer is random")
        assert f"Public functions swept: {api['swept']} of {api['functions']}" in done.out
    short = falling_short(done, due)
    for times in 8, 64:  # some forms take only a dtype or a shape that comes late in the grid
        if short:
            checks = times * checks_each * sum(len(due[op]) for op in short)
            done = sweep("--env", NEWEST[framework], *at_most(checks), *(f"--op={op}" for op in short))
            short = falling_short(done, {op: due[op] for op in short})
    assert short == {}


def falling_short(done, due):
    coverage = {each["op"]: each for each in done.document["coverage"]}

    def is_whole(each, signatures):
        forms = [each["forms"].get(form, {}) for signature in signatures for form in signature.forms]
        references = {signature.name for signature in signatures if signature.numpy}
        has_run = each["ran"] and not each["never_ran"] and all(form.keys() - {"refused"} for form in forms)
        return has_run and set(each["compared"]) == references

    return {op: coverage[op] for op, signatures in due.items() if not is_whole(coverage[op], signatures)}


def test_a_short_budget_says_that_the_grid_is_unfinished():
    done = sweep("--env", SMALL_TORCH, "--budget", "2", "-n", "1")
    assert "The grid is unfinished" in done.out
    assert not all(each["grid_finished"] for each in done.document["coverage"])


@pytest.mark.extended
def test_a_sweep_that_tests_nothing_fails():
    done = sweep("--env", TORCH, "--op", "fft", *at_most(100))
    assert (done.status, "Untested" in done.out) == (3, True)


def test_under_pytest_the_properties_run_only_with_a_budget():
    options = ["cases", "--env", "torch-1.12.1", "-k", "properties"]
    assert call(*pytest_command(*options), cwd=CHECKOUT).status == pytest.ExitCode.NO_TESTS_COLLECTED
    done = with_json(*pytest_command(*options, "--budget", "3", "--op", "sin", "--op", "cos", "-n", "2"), cwd=CHECKOUT)
    assert (done.status, done.document["operators"]) == (0, ["cos", "sin"]), done.out


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["--op", "conv2"], "Nearest: conv"),
        (["--budget", "0"], "positive"),
        (["--save", __file__], "cannot make it a folder"),
        (["--operators", CHECKOUT / "tests/conftest.py"], "declares no operator"),
    ],
)
def test_bad_usage_names_the_cause(arguments, told):
    done = tensorcase("sweep", "--env", SMALL_TORCH, *arguments)
    assert (done.status, told in done.err) == (2, True), done.err


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("real(n, grad", "real(n,, grad", ":4: operators.mine.arguments: cannot be evaluated"),
        (
            "x=real(n, grad=False)",
            "x=3",
            ":4: operators.mine.arguments: cannot be evaluated: ValueError: it has no operand",
        ),
        ('"mine(x)"', '"mine(x"', ":5: operators.mine.call: is not one line of Python"),
        ("float32", "float", ":6: operators.mine.dtypes: is 'float'"),
    ],
)
def test_a_malformed_declaration_is_refused_with_its_line_and_field(tmp_path, old, new, told):
    (tmp_path / "mine.py").write_text(MINE.replace(old, new) + MENDED)
    done = tensorcase("sweep", "--env", SMALL_TORCH, "--operators", tmp_path / "mine.py")
    assert (done.status, told in done.err) == (2, True), done.err


def test_an_operators_file_that_cannot_be_loaded_is_broken(tmp_path):
    (tmp_path / "mine.py").write_text(MINE + "import absent_package\n" + MENDED)
    done = sweep("--env", SMALL_TORCH, "--operators", tmp_path / "mine.py", "--budget", "3")
    assert (done.status, "absent_package" in done.out) == (3, True)
