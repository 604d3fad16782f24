"""What one CPython makes of some functions: their snapshots, and the repr of their results.

`ask` runs this file under that interpreter, with the hash seed of Spark's workers. It needs only the standard library.
"""

import copy
import os
import pickle
import shutil
import signal
import subprocess
import sys
import warnings
from pathlib import Path

from firesteel import snapshot

VERSIONS = ("3.11", "3.12", "3.13")


def find_python(version):
    """None where it is not installed."""
    if version == f"{sys.version_info.major}.{sys.version_info.minor}":
        return sys.executable
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    return next(map(str, pyenv.glob(f"versions/{version}.*/bin/python")), None) or shutil.which(f"python{version}")


def ask(python, cases):
    """For each source that defines `f`, and its rows: a snapshot of repr(f(...)), and each row's answer or None."""
    environment = {**os.environ, "PYTHONHASHSEED": "0", "PYTHONPATH": str(Path(snapshot.__file__).parent.parent)}
    answer = subprocess.run(
        [python, "-P", __file__], input=pickle.dumps(cases), stdout=subprocess.PIPE, env=environment, check=True
    )
    return pickle.loads(answer.stdout)


class _TooSlow(BaseException):
    pass


def _give_up(*_):
    raise _TooSlow


def _answer(function, row):
    signal.setitimer(signal.ITIMER_VIRTUAL, 1)
    try:
        return repr(function(*copy.deepcopy(row)))
    except (Exception, _TooSlow):
        return None
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _answers(source, rows):
    module = {"__name__": "program"}
    exec(compile(source, "program.py", "exec"), module)
    return snapshot.take([module["f"], repr]), [_answer(module["f"], row) for row in rows]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGVTALRM, _give_up)
    pickle.dump([_answers(*case) for case in pickle.load(sys.stdin.buffer)], sys.stdout.buffer)
