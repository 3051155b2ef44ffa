"""Code is taken from a report as people post it. No framework runs here."""

import pytest

from tensorcase.errors import UsageError
from tensorcase.known_bugs.posted import blocks, link, scripts

WANTED = "import torch\nx = torch.ones(2)\nprint(x.sum())\n"
POSTS = {
    "fenced": "It fails:\n```python\nimport torch\nx = torch.ones(2)\nprint(x.sum())\n```\nThanks",
    "several blocks": "```\nimport torch\nx = torch.ones(2)\n```\nthen\n~~~py\nprint(x.sum())\n~~~",
    "indented": "Run this:\n\n    import torch\n    x = torch.ones(2)\n    print(x.sum())\n\nIt is odd.",
    "in a list": "1. Run\n   ```\n   import torch\n   x = torch.ones(2)\n   print(x.sum())\n   ```\n2. Look",
    "quoted": "> ```\n> import torch\n> x = torch.ones(2)\n> print(x.sum())\n> ```",
    "as prose": "结果不对:\nimport torch\nx = torch.ones(2)\nprint(x.sum())\n请看一下。",
    "transcript": "```\n>>> import torch\n>>> x = torch.ones(\n...   2)\n>>> x.sum()\ntensor(2.)\n```",
    "unfenced transcript": "See\n\n>>> x = torch.ones(2)\n>>> x.sum()\ntensor(2.)\n",
    "IPython": "```\nIn [1]: x = torch.ones(\n   ...: 2)\n\nIn [2]: x.sum()\nOut[2]: tensor(2.)\n```",
    "no import": "```\nx = torch.ones(2)\nprint(x.sum())\n```",
    "unused import": "```\nimport torch, absent\nx = torch.ones(2)\nprint(x.sum())\n```",
    "with its output": "```\nx = torch.ones(2)\nprint(x.sum())\ntensor(2.)\nit should be 3\n```\n```\ntensor(3.)\n```",
    "with its traceback": '```\nx = torch.ones(2)\nprint(x.sum())\nTraceback (most recent call last):\n  File "a"\n```',
    "with its raise": "```\nx = torch.ones(2)\nprint(x.sum())\n```\n```\n  raise ValueError(x)\nValueError: no\n```",
    "with a shell": "```sh\n$ pip install torch\n```\n```\n!ls\nx = torch.ones(2)\nprint(x.sum())\n```",
    "with versions": "```\nx = torch.ones(2)\nprint(x.sum())\n```\n```\nOS: Linux\nnumpy==1.2\nPy version: 3\n```",
    "as main": "```\nif __name__ == '__main__':\n    x = torch.ones(2)\n    print(x.sum())\n```",
    "Windows": "```\r\nx = torch.ones(2)\r\nprint(x.sum())\r\n```\r\n",
    "HTML": "<details><pre>\nx = torch.ones(2)\nprint(x.sum())\n</pre></details>",
    "on the fence's line": "```x = torch.ones(2)\nprint(x.sum())\n```",
    "under a bullet": "- Code:\n    import torch\n    x = torch.ones(2)\n    print(x.sum())\n- Error:\nnone",
    "beside another framework": "```\nimport paddle\nx = torch.ones(2)\ny = paddle.ones([2])\nprint(x.sum())\n-y\n```",
    "unclosed": "```python\nx = torch.ones(2)\nprint(x.sum())\n",
}


def scripts_of(text, framework="torch"):
    return scripts.of(blocks.of(text), framework)


def run(source):
    names = {"seen": []}
    exec(source, names)
    return names["seen"]


@pytest.mark.parametrize("name", POSTS)
def test_the_same_code_is_found_however_it_is_posted(name):
    assert scripts_of(POSTS[name])[0].source == WANTED


def test_a_call_in_a_sentence_is_the_code_if_there_is_no_other():
    assert scripts_of("`torch.exp` hangs: `torch.exp(torch.ones(1))`")[0].source.endswith("torch.exp(torch.ones(1))\n")


def test_prose_and_logs_are_no_code():
    assert scripts_of("It fails.\n```\nRuntimeError: no\n```\n```\ntensor([1.])\n```\n```cpp\nint x = f(1);\n```") == []


def test_each_block_is_also_a_script_after_the_definitions_before_it():
    found = scripts_of("```\nx = F.relu(torch.ones(2))\nprint(x)\n```\n```\nprint(-x)\n```")
    assert found[-1].source.endswith("import torch\nx = F.relu(torch.ones(2))\nprint(-x)\n")
    assert found[-1].source.startswith("import torch.nn.functional as F\n")


@pytest.mark.parametrize(
    ("code", "seen"),
    [
        ("def test_a():\n    seen.append(1)", [1]),
        ("def main():\n    seen.append(1)", [1]),
        ("class TestA:\n    def test_a(self):\n        seen.append(1)", [1]),
        ("class A(unittest.TestCase):\n    def test_a(self):\n        seen.append(1)\nunittest.main()", [1]),
        ("@pytest.mark.parametrize('a,b', [(1, 2), (3, 4)])\ndef test_a(a, b):\n    seen.append(a + b)", [3, 7]),
        ("def test_a():\n    seen.append(1)\ntest_a()", [1]),
        ("def test_a(device):\n    seen.append(device)\ndef test_b(fixture):\n    seen.append(2)", ["cpu"]),
        ("for n in 1, 2:\n    %time seen.append(n)\n    seen.append(0)", [1, 0, 2, 0]),
    ],
)
def test_posted_tests_are_called(code, seen):
    assert run(scripts.of([code], "torch")[0].source) == seen


@pytest.mark.parametrize(
    ("framework", "code", "wanted"),
    [
        ("torch", 'x = torch.ones(1, device="cuda:0").cuda()', "x = torch.ones(1, device='cpu').cpu()"),
        ("paddle", 'paddle.set_device("gpu")', "paddle.set_device('cpu')"),
        ("jittor", "jt.flags.use_cuda = 1\njt.ones(1)", "jt.flags.use_cuda=0"),
    ],
)
def test_code_for_a_gpu_has_a_form_for_the_cpu(framework, code, wanted):
    assert wanted in scripts.on_cpu(scripts.of([code], framework)[0], framework).source


def test_a_printed_agreement_can_be_asserted_and_a_caught_error_raised():
    posted = scripts.of(["try:\n    print('same:', torch.equal(*torch.eye(2)))\nexcept Exception:\n    pass"], "torch")
    assert "assert torch.equal(" in scripts.with_assertions(posted)[0].source
    assert "try" not in scripts.without_handlers(posted)[0].source


def test_a_printed_disagreement_is_not_asserted():
    assert scripts.with_assertions(scripts.of(["print(not torch.equal(*torch.eye(2)))"], "torch")) == []


def test_a_step_with_an_undefined_name_is_not_taken_for_output():
    assert "x.add_(delta)" in scripts.of(["x = torch.ones(1)\nx.add_(delta)"], "torch")[0].source


def test_a_check_that_raises_is_an_assertion():
    source = scripts.of(["if torch.ones(1) != 1:\n    raise AssertionError('no')"], "torch")[0].source
    assert source.endswith("assert not torch.ones(1) != 1\n")


def test_too_much_code_is_refused():
    with pytest.raises(UsageError, match="over 200,000 characters"):
        scripts.of(["x = 1\n" * 40_000], "torch")


ADDRESS = "https://github.com/someone/project/issues/12"


@pytest.mark.parametrize(
    ("text", "own"),
    [(f"# Title\n\n{ADDRESS}\n", ADDRESS), (f"# url: {ADDRESS}", ADDRESS), (f"Regression of\n{ADDRESS}", None)],
)
def test_a_link_is_the_reports_own_only_on_a_line_of_its_own(text, own):
    assert link.own(text) == own
