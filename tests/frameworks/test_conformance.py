"""What every framework in the registry must do. A new one is tested here, on its newest release, with no edit."""

import json
import re
import sys
from pathlib import Path

import pytest
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from helpers import CHECKOUT, SMALL_PADDLE, SMALL_TORCH, at_most, call, extended, run, sweep
from tensorcase import frameworks
from tensorcase.frameworks.phrases import Phrases
from tensorcase.model import dtypes, layouts, modes
from tensorcase.runtime.environments import recipes
from tensorcase.runtime.environments.names import split_name

HARNESS = CHECKOUT / "harness"
REQUIRED_FILES = {"__init__.py", "recipe.toml", "adapter.py", "emitter.py"}
QUICK = [SMALL_TORCH, SMALL_PADDLE, "k2-1.14"]
# What old releases lack of all that their emitters list. The last k2 on the package index is built on torch 1.13.
WIDE_UNSIGNED = {"uint16", "uint32", "uint64"}
LACKING = {SMALL_TORCH: WIDE_UNSIGNED, "k2-1.14": {*WIDE_UNSIGNED, "conjugate"}, "k2-latest": WIDE_UNSIGNED}

each_framework = pytest.mark.parametrize("name", frameworks.NAMES)


def folder_of(name):
    return HARNESS / "tensorcase/frameworks" / name


def emitter_of(name):
    return frameworks.adapter_class(name).emitter_class()


@each_framework
def test_its_folder_has_the_required_parts(name):
    assert {path.name for path in folder_of(name).iterdir()} >= REQUIRED_FILES
    adapter = frameworks.create(name, "cpu")
    assert adapter.name == name
    assert adapter.title
    assert adapter.native_library
    assert adapter.emitter_class.__module__ == f"{frameworks.__name__}.{name}.emitter"


def test_every_folder_is_in_the_registry():
    assert {path.parent.name for path in folder_of("").glob("*/__init__.py")} == set(frameworks.NAMES)


@each_framework
def test_importing_its_folder_imports_no_framework_and_its_adapter_no_numpy(name):
    """The controller has no framework, so such an import would fail. `triage` must not wait for NumPy."""
    package = f"{frameworks.__name__}.{name}"
    lines = ["import sys", f"import {package}.adapter", "assert 'numpy' not in sys.modules"]
    lines += [f"import {package}.{path.stem}" for path in folder_of(name).glob("[!_]*.py")]
    lines.append(f"assert not set(sys.modules) & set({frameworks.NAMES})")
    done = call(sys.executable, "-c", "\n".join(lines))
    assert done.status == 0, done.err


@each_framework
def test_its_recipe_is_valid(name):
    framework = recipes.FRAMEWORKS[name]
    assert emitter_of(name).distribution in framework.distributions
    assert set(framework.builds_on) < set(frameworks.NAMES)
    assert framework.recipes[-1].versions == "", "the last recipe should be for any release"
    for recipe in framework.recipes:
        SpecifierSet(recipe.versions)
        assert Version(recipe.python) >= Version("3.7")
        assert recipe.gigabytes > 0
    for build in framework.cuda:
        SpecifierSet(build.versions)
        framework.edition(build.edition)
    assert set(framework.matrices) <= set(recipes.LISTED_MATRICES)
    listed = {release for releases in framework.matrices.values() for release in releases}
    assert all(Version(release) >= Version(framework.first) for release in listed - {"latest"})


@each_framework
def test_triage_knows_its_name_and_its_frames(name):
    framework = recipes.FRAMEWORKS[name]
    assert re.fullmatch(framework.called, name)
    assert re.search(framework.signs, f'File "/venv/lib/python3.11/site-packages/{name}/module.py", line 1, in f')


@each_framework
def test_its_emitter_offers_only_what_the_engine_knows(name):
    emitter = emitter_of(name)
    assert {"float32"} <= set(emitter.dtypes) <= set(dtypes.ALL)
    assert emitter.layout_families <= set(layouts.FAMILIES.values())
    assert set(emitter.modes) <= set(modes.EVERY)
    for mode, support in emitter.modes.items():
        assert set(support.variants) <= set(modes.VARIANTS)
        assert modes.EVERY[mode].twin in ("", "eager", *emitter.modes)
    assert emitter.has_views or not frameworks.adapter_class(name).has_strategies


@each_framework
def test_its_optional_patterns_compile(name):
    if phrases := frameworks.optional_part(name, "phrases"):
        assert isinstance(phrases.PHRASES, Phrases)
        assert not any(re.search(pattern, "") for pattern in phrases.PHRASES if pattern), "it would match any text"
        assert not phrases.PHRASES.operator or re.compile(phrases.PHRASES.operator).groups == 1
    if advice := frameworks.optional_part(name, "advice"):
        assert all(re.compile(pattern) and callable(explain) for pattern, explain in advice.RULES)


@pytest.fixture(scope="module", params=[*QUICK, *(extended(f"{name}-latest") for name in frameworks.NAMES)])
def env(request):
    return request.param


@pytest.fixture(scope="module")
def emitter(env):
    return emitter_of(split_name(env)[0])


@pytest.fixture(scope="module")
def problems(env, launcher, tmp_path_factory):
    """What went wrong with the emitter's lines on a real release. Building the release runs its health check."""
    out = tmp_path_factory.mktemp("emitter") / "problems.json"
    trial = Path(__file__).with_name("emitter_trial.py")
    done = call(launcher(env), trial, HARNESS, split_name(env)[0], out, cwd=out.parent)
    assert done.status == 0, done.err
    return json.loads(out.read_text())


def test_a_tensor_of_each_dtype_reads_back(env, problems):
    assert set(problems["dtypes"]) <= LACKING.get(env, set()), problems["dtypes"]


def test_a_tensor_of_each_family_of_layouts_reads_back_with_its_strides(env, problems):
    assert set(problems["families"]) <= LACKING.get(env, set()), problems["families"]


def test_backward_gives_a_known_gradient(problems):
    assert problems["backward"] == {}


def header(emitter, *lines):
    return "".join(
        f"# {line}\n" for line in ("/// script", f'dependencies = ["{emitter.distribution}"]', *lines, "///")
    )


def test_a_case_reproduces_after_a_passing_health_check_and_control(env, emitter, tmp_path):
    made = emitter.tensor("[1.0, 2.0]", "float32", (2,), "cpu")
    functions = [
        f'def {name}(device):\n    assert {made}.shape[0] == {length}, "planted"'
        for name, length in (("trigger", 3), ("control", 2))
    ]
    symptom = 'symptom = { outcome = "wrong-result", patterns = ["planted"] }'
    source = header(emitter, "[tool.tensorcase]", symptom) + emitter.module_source(functions, "cpu")
    (tmp_path / "planted.py").write_text(source)
    assert run(tmp_path / "planted.py", "--env", env).verdicts == {"planted": "reproduced"}


def test_a_sweep_finds_only_the_wrong_operator_and_its_script_fails_alone(env, emitter, launcher, tmp_path):
    rest = 'arguments = "x=real(n + 1)", call = "x * x", dtypes = ["float32"]'  # never empty
    declarations = [f'right = {{ numpy = "x * x", {rest} }}', f'wrong = {{ numpy = "x * x + 1", {rest} }}']
    (tmp_path / "planted.py").write_text(header(emitter, "[tool.tensorcase.operators]", *declarations))
    done = sweep("--operators", tmp_path / "planted.py", "--env", env, "--save", tmp_path, *at_most(300))
    (finding,) = done.document["findings"]
    assert (finding["op"], finding["property"]) == ("wrong", "agreement"), done.out
    alone = call(launcher(env), finding["script"])
    assert "in trigger" in alone.err
    assert "AssertionError" in alone.err
