"""The libraries that only some commands need."""

from importlib.util import find_spec

from mars_corpus.errors import MarsError


def require_modules(*modules: str, extra: str = "model") -> None:
    for module in modules:
        if not find_spec(module):
            raise MarsError(f'This command needs {module}. In the M-ARS checkout, run: pip install ".[{extra}]"')


def require_torch() -> None:
    require_modules("torch", "tokenizers")
