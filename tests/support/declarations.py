"""Writing a user's file of operators."""

X = "x=real(n)"
WRONG = {"numpy": "2 * x"}


def declare(path, body, framework="torch", **operators):
    lines = ["/// script", f"dependencies = ['{framework}']"]
    for name, fields in operators.items():
        lines.append(f"[tool.tensorcase.operators.{name}]")
        lines += [f"{key} = {value!r}" for key, value in {"arguments": X, "dtypes": ["float32"], **fields}.items()]
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(f"# {line}\n" for line in (*lines, "///")) + body)
    return path
