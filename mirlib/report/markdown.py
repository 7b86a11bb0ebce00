"""Markdown to HTML that needs neither a script nor a network: formulas become MathML."""

import html
import re
from typing import Any
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath

_NOTEBOOK = re.compile(r"(?:\./)?([^/#:]+)\.ipynb(#.*)?")


def to_html(source: str, attachments: Any = None) -> str:
    """A link to a notebook leads to its page."""
    renderer = _Renderer(escape=False, attachments=attachments, anchor_link_text="")
    return MarkdownWithMath(renderer=renderer).render(source)


def mathml(tex: str, display: str = "inline") -> str:
    """`tex` as MathML, or as code if it cannot be read."""
    try:
        # latex2mathml knows `aligned` only by the name of its stand-alone twin.
        root = convert_to_element(tex.replace("{aligned}", "{align*}"), display=display)
    except Exception:  # its errors share no base class
        return f'<code class="tex">{html.escape(tex)}</code>'
    del root.attrib["xmlns"]
    for element in root.iter():
        element.text = element.text and html.unescape(element.text)
        if element.tag == "mo" and element.text in ("|", "‖"):  # or it is spaced as "divides"
            element.attrib.update(lspace="0", rspace="0")
    return ElementTree.tostring(root, encoding="unicode", short_empty_elements=False)


class _Renderer(IPythonRenderer):
    def inline_math(self, body: str) -> str:
        return mathml(body)

    def block_math(self, body: str) -> str:
        return mathml(body, "block")

    def latex_environment(self, name: str, body: str) -> str:
        return self.block_math(f"\\begin{{{name}}}{body}\\end{{{name}}}")

    def link(self, text: str, url: str, title: str | None = None) -> str:
        if notebook := _NOTEBOOK.fullmatch(url):
            url = f"{notebook[1]}.html{notebook[2] or ''}"
        return super().link(text, url, title)
