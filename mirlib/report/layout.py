"""Fill one of the pages' templates."""

from pathlib import Path
from typing import Any

import jinja2
from pygments.formatters import HtmlFormatter

from mirlib import __version__

TEMPLATES = Path(__file__).with_name("templates")
_pages = jinja2.Environment(
    loader=jinja2.FileSystemLoader(TEMPLATES),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
_pages.globals["code_style"] = HtmlFormatter(style="friendly").get_token_style_defs(".highlight")
_pages.globals["version"] = __version__


def page(template: str, **values: Any) -> bytes:
    return _pages.get_template(template).render(**values).encode()
