"""Fills the portal's templates. A page is whole in itself: no script, and its style inside it."""

import re
from base64 import b64encode
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from importlib.resources import files
from urllib.parse import urlencode

from aiohttp import web
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

_STYLE = "".join(
    files(package).joinpath(name).read_text(encoding="utf-8")
    for package, name in (("peer.web", "static/styles/base.css"), ("peer.portal", "templates/portal.css"))
)
POLICY = (
    f"default-src 'none'; style-src 'sha256-{b64encode(sha256(_STYLE.encode()).digest()).decode()}'; "
    "img-src data:; base-uri 'none'; form-action 'self'; frame-ancestors 'self'"
)


def _marked(text: str, spans: Sequence[tuple[int, int]]) -> Markup:
    parts, at = [], 0
    for start, end in spans:
        parts.append(Markup("{}<mark>{}</mark>").format(text[at:start], text[start:end]))
        at = end
    return Markup().join([*parts, text[at:]])


def _dated(seconds: int) -> str:
    """A year alone is stored as its first moment."""
    try:
        day = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)
    except OverflowError:
        return ""
    if (day.month, day.day, seconds % 86_400) == (1, 1, 0):
        return str(day.year) if seconds else ""
    return f"{day.day} {day:%B} {day.year}"


def link(page: str, /, **parameters: object) -> str:
    """Relative, so that it holds under whatever prefix a proxy gives the portal."""
    query = urlencode({name: value for name, value in parameters.items() if value}, errors="replace")
    return f"./{page}?{query}".removesuffix("?")


def _web_address(url: str) -> str:
    """Never a script, nor a place on the library's own network drive."""
    return url if re.match(r"(?i)https?://[^/\s]", url) else ""


_templates = Environment(
    loader=PackageLoader("peer.portal"), autoescape=True, undefined=StrictUndefined, trim_blocks=True, auto_reload=False
)
_templates.globals.update(style=Markup(_STYLE), link=link)
_templates.filters.update(marked=_marked, dated=_dated, web_address=_web_address, grouped="{:,}".format)


def render(template: str, status: int = 200, **values: object) -> web.Response:
    page = _templates.get_template(template).render(values).encode(errors="replace")
    return web.Response(body=page, status=status, content_type="text/html", charset="utf-8")
