"""`classify`: what kind of change each file is, so that a reviewer knows where to look."""

from msgspec import field

from strauss_kb.core.code.file_classes import Class
from strauss_kb.core.format.anchor import Side
from strauss_kb.core.format.text import flatten
from strauss_kb.core.git.generated import generated_files
from strauss_kb.core.verb.command import Piped, Result, command
from strauss_kb.core.verb.request import Request
from strauss_kb.features.changes.classes import classes_of
from strauss_kb.features.changes.diffing import ChangeParams, diffed
from strauss_kb.features.changes.placing import Placer


class ClassifiedHunk(Result):
    start_line: int
    end_line: int
    side: Side
    class_: Class = field(name="class")
    reason: str


class ClassifiedFile(Result):
    file_path: str
    class_: Class = field(name="class")
    reason: str
    renamed_from: str | None = None
    hunks: list[ClassifiedHunk] = []


class Classified(Result):
    files: list[ClassifiedFile]


def as_text(classified: Classified) -> str:
    width = max((len(file.class_) for file in classified.files), default=0)
    return "\n".join(
        f"{file.class_:<{width}}  {flatten(file.file_path)}  ({flatten(file.reason)})"
        for file in classified.files
    )


@command(view="classified", text=as_text, piped=Piped(("files",), unless="git"))
def classify(request: Request, params: ChangeParams) -> Classified:
    """Sort a change's files into source, test, docs, generated and so on.

    Give files, git, staged or uncommitted. A fact tagged review:generated, review:boilerplate or
    review:move overrides the rules for the code it is anchored to.
    """
    checker = request.checker(request.snapshot(params.bundle_path), params.repo_root)
    files = []
    with diffed("classify", params, checker.codebase) as diff:
        placer = Placer(checker, diff)
        generated = generated_files(diff, request.notice)
        for change in diff.files:
            whole, parts = classes_of(change, placer, generated.get(change.path), request.notice)
            file = ClassifiedFile(change.path, *whole, change.renamed_from)
            if any(part.class_ != whole.class_ for part in parts):
                file.hunks = [
                    ClassifiedHunk(hunk.start_line, hunk.end_line, hunk.side, *part)
                    for hunk, part in zip(change.hunks, parts, strict=True)
                ]
            files.append(file)
    return Classified(files)
