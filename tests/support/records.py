"""Frontmatter for records that tests write by hand."""

from datetime import UTC, datetime, timedelta

TIMESTAMP = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z"


def links(**targets):
    """`links(depends_on="fact.a fact.b")` is two links."""
    pairs = [(rel, target) for rel, ids in targets.items() for target in ids.split()]
    return {"strauss_links": [{"target": target, "rel": rel} for rel, target in pairs]}


def replaced_by(concept_id):
    return {"strauss_status": "superseded", "strauss_superseded_by": concept_id}


def replaces(*concept_ids):
    return {"strauss_supersedes": list(concept_ids)}


def anchored(file, symbol=None, **more):
    return {"strauss_anchors": [{"file": file} | ({"symbol": symbol} if symbol else {}) | more]}


def written(at, by="agent:writer"):
    return {"generated": {"by": by, "at": at}}


def aged(days):
    then = datetime.now(UTC) - timedelta(days=days, hours=1)
    return written(then.strftime("%Y-%m-%dT%H:%M:%S.000Z"))


def in_days(days):
    return (datetime.now(UTC) + timedelta(days=days)).date().isoformat()


def pick(rows, *keys):
    """These fields of each row: a value for one key, a tuple for more."""
    return [tuple(row[key] for key in keys) if len(keys) > 1 else row[keys[0]] for row in rows]
