"""A user's functions, as a checkpoint identifies them and as other processes receive them."""

import os
import subprocess
import sys
from functools import partial
from types import ModuleType

import pytest

import rdag_exact as rd
from rdag_exact.running.fingerprints import fingerprint

VARIED = [
    "k = {}\nf = lambda g: len(g.edges) < k",
    "def h(g): return h(g) or {}\nf = lambda g: [h(x) for x in g]",
    "f = (lambda k: lambda g: k)({})",
    "f = lambda g, k={}: k",
    "f = partial(rd.generic_rank, n={})",
    "m = rd.families.star({})\nf = lambda g: g == m",
    "class C:\n k = {}\n def __call__(self, g): return self.k\nf = C()",
    "from functools import cache\nh = cache(lambda g: {})\nf = lambda g: h(g)",
    "f = lambda g: g in {{'a', 'b', {}}}",
    "class Settings: k = {}\nf = lambda g: Settings.k",
    "class C:\n _k = {}\n def h(self, g): return self._k\nf = C().h",
    "class C:\n @staticmethod\n def h(g): return {}\nf = lambda g: C.h(g)",
    "class C:\n @classmethod\n def h(cls, g): return {}\nf = C.h",
    "class C:\n k = property(lambda self: {})\nc = C()\nf = lambda g: c.k",
    "class C:\n m = rd.families.star({})\n def __call__(self, g): return g == self.m\nf = C()",
    "from typing import NamedTuple\nclass C(NamedTuple):\n k: int\n def __call__(self, g): return {}\nf = C(0)",
    "from dataclasses import dataclass\n@dataclass(frozen=True)\nclass C:\n k: int = {}\nf = lambda g: C().k",
    "from enum import IntEnum\nclass E(IntEnum): K = {}\nf = lambda g: E.K",
    "from abc import ABC\nclass B(ABC): k = {}\nclass C(B): pass\nf = lambda g: C.k",
    "from functools import update_wrapper\ndef h(g, k): return k\nf = update_wrapper(partial(h, k={}), h)",
    "from collections import defaultdict\nd = defaultdict(lambda: {})\nf = lambda g: d[0]",
    "def f(g): return f.k\nf.k = {}",
    "p, q = Module('p'), Module('p.q')\np.q, q.p, q.k = q, p, {}\nf = lambda g: p.q.k",
    "import numpy as np\nh = np.vectorize(lambda x: x + {})\nf = lambda g: h(1)",
    "import sympy\ne = sympy.Symbol('x') + {}\nf = lambda g: e",
    "import sys\nsys.argv = ['script', '{}']\nf = lambda g: sys.argv[1]",
    "import sys\nsys.modules['mine'] = m = Module('mine')\nm.k = {}\ndef f(g):\n from mine import k\n return k",
]


@pytest.mark.parametrize("text", VARIED)
@pytest.mark.parametrize("place", ["<cell>", rd.__path__[0] + "_trials.py"], ids=["cell", "beside"])
def test_a_fingerprint_follows_what_a_function_refers_to_and_not_where_it_stands(monkeypatch, text, place):
    def of(text):
        cell = {"rd": rd, "partial": partial, "Module": ModuleType, "__name__": "mine"}
        exec(compile(text, place, "exec"), cell)
        return fingerprint(cell["f"])

    monkeypatch.setattr(sys, "argv", [])
    monkeypatch.setitem(sys.modules, "mine", ModuleType("mine"))
    assert of(text.format(1)) == of("\n\n" + text.format(1)) != of(text.format(2))


def run_script(folder, text, hash_seed="0"):
    (folder / "script.py").write_text(text)
    environment = os.environ | {"PYTHONHASHSEED": hash_seed, "PYTHONPATH": os.path.dirname(rd.__path__[0])}
    done = subprocess.run([sys.executable, "script.py"], cwd=folder, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.skipif(os.cpu_count() < 2, reason="needs two cores")
def test_workers_see_an_unguarded_script_and_its_modules_as_they_are_in_memory(tmp_path):
    (tmp_path / "helpers").mkdir()
    (tmp_path / "helpers" / "__init__.py").write_text("from . import inner\nK = 1")
    (tmp_path / "helpers" / "inner.py").write_text("import helpers\ndef k(): return helpers.K")
    script = """
import functools, os, pathlib
import helpers
import rdag_exact as rd

@functools.cache
def triangle(n):
    return n and n + triangle(n - 1)

helpers.K, home = 2, os.getpid()
pathlib.Path("helpers/inner.py").write_text("def k(): return 'edited'")
column = lambda g: (helpers.inner.k(), triangle(3), os.getpid() == home)
print(rd.census(3, workers=2, columns={"x": column}).counts("x"))
"""
    assert run_script(tmp_path, script) == "{((2, 6, False),): 45}\n"


def test_a_script_resumes_under_another_hash_seed(tmp_path):
    script = """
import dataclasses, enum, fractions
import rdag_exact as rd

class Kind(enum.Enum):
    A = "a"

@dataclasses.dataclass
class Claim:
    names: frozenset = frozenset("abcdef")
    def __call__(self, g):
        return Kind.A.value in self.names & {"a", "x", "y"} and len(g.edges) < fractions.Fraction(3, 2)

print(rd.find_counterexample(Claim(), 3, checkpoint="kept"))
"""
    assert run_script(tmp_path, script, "1") == run_script(tmp_path, script, "2")
