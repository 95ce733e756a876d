"""`check`'s findings as SARIF 2.1.0, within GitHub's rules for code scanning."""

import re
from collections import Counter
from hashlib import sha256
from urllib.parse import quote

import msgspec

from strauss_kb.features.changes.text import Checked

MAX_RESULTS = 25_000  # GitHub refuses a run with more

_SETTLE = "Run `strauss-kb settle` to read the change, then say whether the record holds."
_REVIEW = "Run `strauss-kb review --since REF` to see what the branch did to the record."
_RULES = {
    "changed": ("Anchored code has changed", _SETTLE),
    "gone": ("Anchored code is gone", _SETTLE),
    "moved": ("Anchored code has moved", "Run `strauss-kb settle --moved` to follow it."),
    "cosmetic": ("Anchored code was reformatted", "Run `strauss-kb settle --light --holds`."),
    "nearby": ("Code that anchored code uses has changed", _SETTLE),
    "overloaded": ("Anchored code gained an overload", "Run `strauss-kb settle --moved`."),
    "wrong-code": ("An anchor was stamped on the wrong code", _SETTLE),
    "unchecked": ("An anchor could not be checked", "Check out or fetch the code that it names."),
    "unresolved": ("An anchor points at nothing", "Correct it with `strauss-kb anchor-set`."),
    "unstamped": ("An anchor has no stamp", "Stamp it with `strauss-kb anchor-resolve`."),
    "source-changed": ("A record's source has changed", "Remember the record again or forget it."),
    "repo-root": ("No anchored file was found", "Say where the code is with `--repo-root`."),
    "deleted": ("The branch deleted a record", _REVIEW),
    "unanchored": ("The branch removed an anchor or a stamp", _REVIEW),
    "restamped": ("A change was accepted with no reason", _REVIEW),
}


def _rule(check: str) -> dict[str, object]:
    other = f"The knowledge base fails the {check} check", "Mend what the message names."
    short, step = _RULES.get(check, other)
    return {
        "id": check,
        "name": re.sub(r"[\W_]", "", check.title()),
        "shortDescription": {"text": short},
        "fullDescription": {"text": f"{short}, so what the team recorded may not be reliable."},
        "help": {"text": step, "markdown": step},
        "properties": {"tags": ["maintainability"]},
    }


def sarif_log(result: Checked) -> str:
    kept = sorted(result.findings, key=lambda f: f.severity != "error")[:MAX_RESULTS]
    checks = sorted({f.check for f in kept})
    seen, results = Counter[str](), []
    for f in kept:
        path = result.from_top(f.file)
        # With no line or wording in it, an alert stays the same alert while the file is edited.
        identity = sha256(msgspec.json.encode([f.check, f.concept_id, path])).hexdigest()[:16]
        seen[identity] += 1
        place = {"artifactLocation": {"uri": quote(path)}, "region": {"startLine": f.line}}
        # Brackets would be read as a link.
        text = re.sub(r"[\[\]]", r"\\\g<0>", f"{f.concept_id}: {f.message}")
        results.append(
            {
                "ruleId": f.check,
                "ruleIndex": checks.index(f.check),
                "level": f.severity,
                "message": {"text": text},
                "locations": [{"physicalLocation": place}],
                "partialFingerprints": {"primaryLocationLineHash": f"{identity}:{seen[identity]}"},
            }
        )
    run: dict[str, object] = {
        "tool": {"driver": {"name": "strauss-kb", "rules": [*map(_rule, checks)]}},
        "results": results,
    }
    if left_out := len(result.findings) - len(kept):
        note = {"message": {"text": f"{left_out} more findings were left out."}}
        run["invocations"] = [{"executionSuccessful": True, "toolExecutionNotifications": [note]}]
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    log = {"$schema": schema, "version": "2.1.0", "runs": [run]}
    return msgspec.json.format(msgspec.json.encode(log), indent=2).decode()
