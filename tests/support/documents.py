"""Results files with planted verdicts, holding only the keys of the public surface unless given more."""

import json


def run_document(verdicts, env="torch-latest", version="2.0", device="cpu", message="", **more):
    results = [
        {"case": case, "env": env, "device": device, "outcome": "pass", "verdict": verdict}
        | {"expected": None, "message": message, "seconds": 0.1}
        for case, verdict in verdicts.items()
    ]
    return {"schema": 1, "environments": [environment(env, version)], "results": results, **more}


def sweep_document(ops, env="torch-latest", status=None, **more):
    findings = [finding(op, env) | ({"status": status} if status else {}) for op in ops]
    operators = ["add", "mul", "sort"]
    return {
        "schema": 1,
        "environments": [environment(env, "2.0")],
        "checks": 9,
        "operators": operators,
        "findings": findings,
        **more,
    }


def finding(op, env="torch-latest"):
    return {"op": op, "env": env, "property": "layout", "outcome": "crash", "message": f"{op} dies", "script": None}


def environment(name, version):
    return {"name": name, "version": version, "python": "3.11.0", "packages": {"numpy": "2.1"}, "platform": "Linux"}


def save(folder, *documents):
    folder.mkdir(exist_ok=True)
    for number, document in enumerate(documents):
        (folder / f"{number}.json").write_text(json.dumps(document))
    return folder
