"""What a base's .gitattributes must say, so that git merges the log and folds generated files."""

_GENERATED = "linguist-generated"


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
