"""Runs a policy's main.py from the copy of its source that lies beside this file.

Only the code comes from the copy. Every module keeps its own path, so the policy
finds its data files where it expects them, and a traceback names the user's files.
"""

import os
import sys
import types
from importlib.machinery import SourceFileLoader

COPY = os.path.dirname(os.path.abspath(__file__))
get_present_code = SourceFileLoader.get_code


def get_code(loader, name):
    copy = COPY + os.path.abspath(loader.path)
    if not os.path.isfile(copy):
        return get_present_code(loader, name)
    with open(copy, "rb") as source:
        return loader.source_to_code(source.read(), loader.path)


SourceFileLoader.get_code = get_code

del sys.argv[0]
main = types.ModuleType("__main__")
main.__file__ = sys.argv[0]
sys.path[0] = os.path.dirname(os.path.realpath(main.__file__))
runner = sys.modules["__main__"]  # Held, so that the names above live on.
sys.modules["__main__"] = main
code = SourceFileLoader("__main__", main.__file__).get_code("__main__")
exec(code, vars(main))  # noqa: S102
