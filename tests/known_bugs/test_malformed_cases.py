"""Whatever looks through a folder for cases refuses a malformed one, and does not pass it over."""

import pytest

import tensorcase as api
from helpers import SMALL_TORCH, SYMPTOM, call, case_text, pytest_command, tensorcase
from tensorcase.errors import UsageError

TABLE = "[tool.tensorcase]"
GOOD = case_text()
MALFORMED = {
    "misspelt-table": GOOD.replace(TABLE, "[tool.tensorcases]"),
    "capitals": GOOD.replace(TABLE, "[tool.TensorCase]"),
    "misspelt-tool": GOOD.replace(TABLE, "[tools.tensorcase]"),
    "no-tool": GOOD.replace(TABLE, "[tensorcase]"),
    "no-table": GOOD.replace(TABLE, ""),
    "misspelt-table-without-a-symptom": GOOD.replace(TABLE, "[tool.tensor_case]").replace(SYMPTOM, 'op = "sum"'),
    "misspelt-table-in-bad-toml": GOOD.replace(TABLE, "[tool.tensorcases"),
    "beside-operators": GOOD.replace(SYMPTOM, f"{SYMPTOM}\n# [tool.tensorcase.operators.mine]"),
}


@pytest.mark.parametrize("name", MALFORMED)
def test_the_catalogue_refuses_it_by_file_and_line(tmp_path, name):
    (tmp_path / "mine-1.py").write_text(MALFORMED[name])
    with pytest.raises(UsageError, match=r"mine-1\.py:\d+: "):
        api.bugs(catalogue=tmp_path)


def test_list_and_pytest_fail_on_it(tmp_path):
    (tmp_path / "mine-1.py").write_text(MALFORMED["misspelt-table"])
    listed = tensorcase("list", "--catalogue", tmp_path)
    collected = call(*pytest_command("-p", "tensorcase.plugin", tmp_path, "--collect-only", "--env", SMALL_TORCH))
    assert (listed.status, f"belongs under {TABLE}" in listed.err) == (2, True)
    assert (collected.status, f"belongs under {TABLE}" in collected.out) == (2, True)


def test_a_case_in_dotted_keys_is_listed_and_other_tools_scripts_are_passed_over(tmp_path):
    (tmp_path / "mine-1.py").write_text(GOOD.replace(TABLE, "").replace(SYMPTOM, f"tool.tensorcase.{SYMPTOM}"))
    (tmp_path / "mine-2.py").write_text("# /// script\n# [tool.tensorboard]\n# port = 1\n# ///\n")
    (tmp_path / "mine-3.py").write_text("# /// script\n# not TOML\n")
    assert [bug.id for bug in api.bugs("mine-", catalogue=tmp_path)] == ["mine-1"]
