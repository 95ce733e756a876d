"""What a base's .gitattributes must say, so that git merges the log and folds generated files."""

from collections.abc import Iterable

DRIVER = "strauss-kb"
DRIVER_SETTING = f"merge.{DRIVER}.driver"
CONFLICTED = 3  # the driver's exit code when it has left markers. Any other failure wrote nothing
# With the tool gone, too old or failing, git's ordinary merge takes over.
DRIVER_COMMAND = (
    f"if command -v strauss-kb >/dev/null 2>&1; then strauss-kb merge-driver -- %O %A %B %P; "
    f"case $? in 0) exit 0;; {CONFLICTED}) exit 1;; esac; fi; "
    "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B"
)
_GENERATED = "linguist-generated"


def driver_lines(patterns: Iterable[str], text: str) -> str:
    """The text to append, so that these files are given to the driver."""
    has = {tuple(line.split()) for line in text.splitlines()}
    return "".join(f"{p} merge={DRIVER}\n" for p in patterns if (p, f"merge={DRIVER}") not in has)


def missing_attributes(text: str) -> str:
    """The text to append. Whatever the file already sets, to any value, is left alone."""
    declared = {
        (words[0], word.lstrip("-!").partition("=")[0])
        for line in text.splitlines()
        if (words := line.split())
        for word in words[1:]
    }
    lines = []
    if ("log.jsonl", "merge") not in declared:
        generated = "" if ("log.jsonl", _GENERATED) in declared else f" {_GENERATED}=true"
        lines.append(f"log.jsonl text eol=lf merge=union{generated}\n")
        declared.add(("log.jsonl", _GENERATED))
    for name in ("INDEX.md", "log.jsonl", ".index.sqlite"):
        if (name, _GENERATED) not in declared:
            lines.append(f"{name} {_GENERATED}=true\n")
    return "".join(lines)
