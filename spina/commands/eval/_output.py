from pathlib import Path
from typing import Any

import click


class _Output(click.Path):
    """A file to write. A missing folder is refused now, and not after minutes of work."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not (folder := Path(value).parent).is_dir():
            self.fail(f"The folder {folder} does not exist.", param, ctx)
        return super().convert(value, param, ctx)


OUTPUT = _Output(dir_okay=False, writable=True, path_type=Path)
