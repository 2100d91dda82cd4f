"""The map as one HTML page that holds all it needs."""

from base64 import b64encode
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import jinja2
import msgspec

from peer.map.drawing import draw
from peer.map.survey import Survey
from protocol.errors import SpinaError

_ASSETS = Path(__file__).parent / "assets"


class Page(NamedTuple):
    """`policy` is a Content-Security-Policy that lets the page's own scripts run, and nothing load."""

    html: str
    policy: str


def plotting_library() -> Path:
    """Only plotly's script is needed, so the package is located but never imported."""
    spec = find_spec("plotly")
    if not spec or not spec.origin:
        raise SpinaError("drawing the map needs the extra `map`; in a clone, run pipx install -f '.[all]'")
    return Path(spec.origin).parent / "package_data" / "plotly.min.js"


def map_page(survey: Survey, *, in_app: bool = False) -> Page:
    """`in_app` makes each query a link to its search."""
    if not survey.figures.enough:
        return notice_page(survey.figures.message)
    files = [plotting_library(), _ASSETS / "plot.js", _ASSETS / "panels.js", _ASSETS / "map.js"]
    drawings = list(map(draw, survey.atlas.terrains, survey.refitted_jumps))
    data = msgspec.json.encode({"logs": survey.figures.logs, "drawings": drawings, "inApp": in_app}).decode()
    return _render(files, logs=survey.figures.logs, data=data.replace("<", "\\u003c"))


def notice_page(message: str) -> Page:
    return _render([], message=message)


def _render(files: list[Path], **values: object) -> Page:
    scripts = [file.read_text("utf-8") for file in (_ASSETS / "theme.js", *files)]
    hashes = " ".join(f"'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'" for script in scripts)
    # Plotly styles what it draws inline, and saves a picture through a blob.
    policy = f"default-src 'none'; script-src {hashes}; style-src 'unsafe-inline'; img-src data: blob:; base-uri 'none'"
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(_ASSETS), autoescape=True)
    return Page(templates.get_template("map.html").render(scripts=scripts, policy=policy, **values), policy)
