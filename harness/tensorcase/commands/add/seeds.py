"""The statements that make a script draw the same random numbers each time."""

import ast

from tensorcase.known_bugs.posted import names, scripts

OTHERS = {"np": "np.random.seed(0)", "numpy": "numpy.random.seed(0)", "random": "random.seed(0)"}


def seeded(source: str, framework: str) -> str:
    """Return a script that seeds, after its imports, the framework and each generator that it has imported."""
    body = ast.parse(source).body
    count = next((number for number, each in enumerate(body) if not scripts.is_setting(each)), len(body))
    seed = scripts.habits(framework).seed
    imported = {name for each in body[:count] if isinstance(each, ast.Import) for name in names.defined([each])}
    module = seed.partition(".")[0]
    lines = [f"import {module}"] if module and module not in imported else []
    lines += [seed, *(line for name, line in OTHERS.items() if name in imported and "random" in source)]
    return ast.unparse(ast.Module([*body[:count], *ast.parse("\n".join(lines)).body, *body[count:]], [])) + "\n"
