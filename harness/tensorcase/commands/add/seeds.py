"""The statements that make a script draw the same random numbers each time."""

import ast

from tensorcase.known_bugs.posted import names, scripts

OTHERS = {"np": "np.random.seed(0)", "numpy": "numpy.random.seed(0)", "random": "random.seed(0)"}


def seeded(source: str, framework: str) -> str:
    """Return a script that seeds, after its imports, the framework and each generator that it has imported."""
    settings, rest = scripts.split(ast.parse(source).body)
    seed = scripts.conventions(framework).seed
    imported = {name for each in settings if isinstance(each, ast.Import) for name in names.defined([each])}
    module = seed.partition(".")[0]
    lines = [f"import {module}"] if module and module not in imported else []
    lines += [seed, *(line for name, line in OTHERS.items() if name in imported and "random" in source)]
    return ast.unparse(ast.Module([*settings, *ast.parse("\n".join(lines)).body, *rest], [])) + "\n"
