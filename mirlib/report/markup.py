"""Finish a page's HTML: links that lead somewhere, and names that stay whole."""

import html
import posixpath
import re
from collections.abc import Collection
from urllib.parse import quote, unquote, urlsplit

LONGEST_NAME = 30  # letters that fit on one line of a telephone
_LINK = re.compile(r'<a href="([^"]*)"([^>]*)>(.*?)</a>', re.DOTALL)
_WORD = re.compile(
    r"<(pre|math|svg|style|script|textarea)\b.*?</\1>|<[^>]*>"
    rf"|(?<![^\s>])(?P<word>[^\s<>]*\w-\w[^\s<>]*|[^\s<>]{{{LONGEST_NAME},}})",
    re.DOTALL,
)


def with_links(cells: str, files: Collection[str], home: str = ".") -> str:
    """A notebook's `cells`, for a page in the folder `home`. A link to none of `files` is text."""

    def checked(link: re.Match[str]) -> str:
        url = urlsplit(html.unescape(link[1]))
        if url.scheme or url.netloc or not url.path:
            return link[0]
        target = posixpath.normpath(f"notebooks/{unquote(url.path)}")
        if target not in files:
            return f'<span class="absent">{link[3]}</span>'
        place = html.escape(url.fragment and f"#{url.fragment}")
        return f'<a href="{quote(posixpath.relpath(target, home))}{place}"{link[2]}>{link[3]}</a>'

    return _LINK.sub(checked, cells)


def with_whole_names(cells: str) -> str:
    """Browsers break a name at each hyphen, and a long word nowhere. Reverse both."""

    def marked(match: re.Match[str]) -> str:
        if not (word := match["word"]):
            return match[0]
        if len(html.unescape(word)) > LONGEST_NAME:
            return f'<span class="long">{word.replace("_", "_<wbr>")}</span>'
        return f'<span class="name">{word}</span>'

    return _WORD.sub(marked, cells)
