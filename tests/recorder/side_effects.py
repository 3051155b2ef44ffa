"""Programs with side effects. Each is put between one framework's start and a call that fails."""

STARTS = {
    "torch": """
import torch as framework
from torch import nn
from torch.autograd import Function
from torch.utils.data import DataLoader, Dataset
framework.manual_seed(0)
def rows():
    return framework.randn(4, 3, requires_grad=True)
""",
    "paddle": """
import paddle as framework
from paddle import nn
from paddle.autograd import PyLayer as Function
from paddle.io import DataLoader, Dataset
framework.seed(0)
def rows():
    return framework.to_tensor(framework.randn([4, 3]), stop_gradient=False)
""",
}
COMMON = """
import atexit, os, pathlib, pickle, shutil, subprocess, sys, threading, time
model = nn.Linear(3, 2)
def step():
    loss = model(rows()).sum()
    loss.backward()
    return float(loss)
def append(name, text):
    with open(name, "a") as file:
        print(text, file=file)
"""
END = """
if __name__ == "__main__":
    step()
    framework.matmul(rows(), object())
"""
CUSTOM = """
class Twice(Function):
    @staticmethod
    def forward(context, x):
        {effect}
        return x * {factor}
    @staticmethod
    def backward(context, gradient):
        return gradient * 2
Twice.apply(rows()).sum().backward()
"""
# What the folder holds before each run.
FILES = {
    "out/model": "good",
    "counter": "7",
    "queue/a": "first",
    "queue/b": "second",
    "queue/c": "third",
    "settings.py": "import os\nLOG = open(os.path.join(os.path.dirname(__file__), 'log'), 'w')\nSCALE = 2\n",
}
INPUT = "1\n2\n3\n"

PROGRAMS = {
    "appends to a log": "append('log', step())",
    "rotates a backup": """
shutil.rmtree("out.bak", ignore_errors=True)
os.rename("out", "out.bak")
os.mkdir("out")
""",
    "counts its runs": "pathlib.Path('counter').write_text(str(int(pathlib.Path('counter').read_text()) + 1))",
    "takes a job from a queue": "os.remove(min(pathlib.Path('queue').iterdir()))",
    "never closes its file": "log = open('losses', 'w')\nprint(step(), file=log)",
    "saves in an exit handler": "atexit.register(framework.save, model.state_dict(), 'last')",
    "saves as an object is freed": """
class Saver:
    def __del__(self, file=open("freed", "a")):
        file.write("saved")
        file.close()
saver = Saver()
""",
    "pickles its own class in a late thread": """
class Settings:
    pass
def save():
    threading.main_thread().join()
    pathlib.Path("settings").write_bytes(pickle.dumps(Settings()))
threading.Thread(target=save).start()
""",
    "pickles the framework's functions": """
functions = [nn.functional.relu, nn.functional.softmax, framework.einsum, framework.sum, framework.autograd.backward]
framework.save({"weights": model.state_dict(), "functions": functions}, "checkpoint")
pathlib.Path("functions").write_bytes(pickle.dumps(functions))
append("arguments", __import__("inspect").getfullargspec(nn.functional.dropout).args)
""",
    "leaves a file open in a job that fails": """
from concurrent import futures
def job():
    log = open("job", "w")
    log.write("partial")
    raise ValueError
assert futures.ThreadPoolExecutor().submit(job).exception()
""",
    "reads its standard input": "assert sum(map(int, sys.stdin)) == 6\nappend('log', 'all was read')",
    "looks at how it was started": """
main = sys.modules["__main__"]
append("start", [sys.argv, sys.path, __file__, __spec__, type(__loader__).__name__, vars(main) is globals()])
append("start", [sys._getframe().f_back, tuple(sys.flags), os.getcwd(), os.getpgrp() == os.getpgid(os.getppid())])
""",
    "leaves a detached child": """
after_the_end = "cat; sleep 0.3; echo done >> uploaded"
upload = subprocess.Popen(after_the_end, shell=True, stdin=subprocess.PIPE, start_new_session=True)
""",
    "runs a shell command": "os.system('echo again >> lines; chmod 600 counter; ln -sfn out latest')",
    "replaces a file in one step": """
pathlib.Path("next").write_text(pathlib.Path("out/model").read_text() + "!")
os.replace("next", "out/model")
""",
    "adds a row to a database": """
import sqlite3
with sqlite3.connect("runs.db") as database:
    database.execute("create table if not exists runs (loss)")
    database.execute("insert into runs values (?)", [step()])
""",
    "writes through a memory map": """
import numpy as np
counter = np.memmap("counter", "uint8", "r+")
counter += 1
""",
    "logs through the logging module": """
import logging
logging.basicConfig(filename="log", level=logging.INFO, format="%(message)s", force=True)
logging.info("loss %s", step())
""",
    "spawns a process that trains": """
import multiprocessing
def train():
    append("child", step())
if __name__ == "__main__":
    child = multiprocessing.get_context("spawn").Process(target=train)
    child.start()
    child.join()
""",
    "loads data in workers": """
import numpy as np
class Numbers(Dataset):
    def __len__(self):
        return 2
    def __getitem__(self, index):
        append("workers", os.getpid() == MAIN)
        return np.ones(3, "float32")
MAIN = os.getpid()
append("batches", len(list(DataLoader(Numbers(), num_workers=1))))
""",
    "has a custom function that saves by a full path": "LAST = os.path.abspath('last')"
    + CUSTOM.format(effect="framework.save({'x': x.detach().numpy()}, LAST)", factor=2),
    "has a custom function that deletes a file": "QUEUE = os.path.abspath('queue')"
    + CUSTOM.format(effect="[os.remove(each) for each in sorted(pathlib.Path(QUEUE).iterdir())[:1]]", factor=2),
    "has a custom function that starts a command": "LOG = os.path.abspath('log')"
    + CUSTOM.format(effect="os.system(f'echo call >> {LOG}')", factor=2),
    "has a custom function whose module opens a log": "import settings\nprint('kept', file=settings.LOG, flush=True)"
    + CUSTOM.format(effect="pass", factor="vars(settings)['SCALE']"),
}


def source(framework, name):
    return "\n".join([STARTS[framework], COMMON, PROGRAMS[name], END])
