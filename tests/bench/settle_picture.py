"""Draw docs/guides/settle.svg from the real `strauss-kb settle` on a terminal. Needs tmux."""

import io
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text
from terminal import kb, running, scratch_repo

PICTURE = Path(__file__).parents[2] / "docs/guides/settle.svg"
COLUMNS = 100
CODE = """\
def cache_key(region, order):
    return (region, order.id)
"""
CLAIM = "Keys include the region"
WHY = "Otherwise one region is served another's orders."
REASON = "The region is still in the key."

# It brings its own dark background, so it reads the same on a light page and a dark one.
_COLOURS = "484f58", "ff7b72", "56d364", "e3b341", "79c0ff", "d2a8ff", "56d4dd", "e6edf3"
THEME = TerminalTheme((22, 27, 34), (240, 246, 252), [tuple(bytes.fromhex(c)) for c in _COLOURS])
# rich's own template fetches a font from the web.
SVG = """\
<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" role="img">
<title>strauss-kb settle shows a change and its claim, and is told why the claim holds</title>
<style>
text {{ font: {char_height}px Menlo, Consolas, "DejaVu Sans Mono", monospace }}
{styles}
</style>
<defs>{lines}</defs>
{chrome}
<g transform="translate({terminal_x}, {terminal_y})">{matrix}</g>
</svg>
"""


def settled_screen():
    with scratch_repo() as repo:
        repo.write("cache.py", CODE)
        anchor = "--anchor", "cache.py#cache_key", "--resolve"
        kb(
            repo,
            "write",
            "decision",
            "--slug",
            "cache-keys",
            "--title",
            CLAIM,
            "--why",
            WHY,
            *anchor,
        )
        repo.commit()
        repo.write("cache.py", CODE.replace("(region, order.id", "(region.lower(), order.id"))
        with running(["env", "PS1=$ ", "sh"], repo, COLUMNS, rows=40) as terminal:
            terminal.shows("$")
            terminal.type("strauss-kb settle\r")
            terminal.shows("quit?")
            terminal.type("h")
            terminal.shows("still hold?")
            terminal.type(f"{REASON}\r")
            terminal.shows("\n$\n")
            return terminal.screen(coloured=True).rstrip().removesuffix("$").rstrip()


def main():
    console = Console(file=io.StringIO(), record=True, width=COLUMNS)
    console.print(Text.from_ansi(settled_screen()))
    drawn = console.export_svg(title="", theme=THEME, code_format=SVG, unique_id="t")
    PICTURE.write_text(drawn, encoding="utf-8")


if __name__ == "__main__":
    main()
