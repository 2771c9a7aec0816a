"""What the web pages share: each is one file that loads nothing, with one look, in which chat text stays text."""

import base64
import hashlib
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2

from mars_corpus.support.console import printable, shortened

SHARED = Path(__file__).parent
DOCUMENT_STYLE = SHARED / "document.css"  # for a page that is read from top to bottom
MODULE_SYNTAX = re.compile(r'^import \{[^}]*\} from "\./\w+\.js";\n|^export ', re.MULTILINE)


def render(template: Path, styles: Sequence[Path], scripts: Sequence[Path] = (), **context: Any) -> str:
    """`template` extends base.html. `scripts` are modules, each after those that it imports. They become one."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, SHARED]), autoescape=True, trim_blocks=True
    )
    environment.filters |= {
        "printable": printable_lines,
        "shortened": shortened,
        "language_name": _language_name,
        "as_data": _as_data,
    }
    style = "".join(path.read_text("utf-8") for path in (SHARED / "base.css", *styles))
    script = "".join(MODULE_SYNTAX.sub("", path.read_text("utf-8")) for path in scripts)
    return environment.get_template(template.name).render(
        style=style, script=script, policy=_policy(style, script), **context
    )


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def _language_name(code: str) -> str:
    from babel import Locale

    name = Locale("en").languages.get(code.partition("-")[0])
    return f"{name} ({code})" if name else code


def _policy(style: str, script: str) -> str:
    """Only our own script runs, and it may turn no text into markup. The plots of the other pages style themselves."""
    rules = ["default-src 'none'", "base-uri 'none'", "form-action 'none'"]
    if script:
        rules += [f"script-src {_hash(script)}", f"style-src {_hash(style)}", "require-trusted-types-for 'script'"]
    else:
        rules += ["style-src 'unsafe-inline'"]
    return "; ".join(rules)


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _as_data(value: Any) -> str:
    """JSON that cannot end its element. Jinja's own would spend six bytes on each letter outside ASCII."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
