"""A project's settings, with a secret in every place. Each starts with the same word: hush-module-docstring."""

import argparse
import os
import pathlib

PASSWORD = "hush-unused-constant"  # hush-comment
FROM_VARIABLE = os.environ.get("MY_TOKEN", "")
FROM_FILE = pathlib.Path(__file__).with_name("token.txt").read_text()
AS_BYTES = FROM_FILE.encode()
FACTOR = float(os.environ.get("MY_FACTOR", "3"))
TABLE = {"factor": 1, "token": FROM_VARIABLE, "database": {"pin": 987654321}, FROM_FILE: ["hush-in-a-list"]}
OPTIONS = argparse.Namespace(scale=1, api_key=FROM_VARIABLE, unused_number=987654321)
REDUCTION = os.environ.get("MY_REDUCTION", "sum")
