import pytest

from support.records import anchored, links, pick, replaced_by, replaces

PAY = "class Till:\n    def charge(self):\n        return 3\n\n\ndef refund():\n    return 0\n"


@pytest.fixture
def project(kb, repo):
    files = {"app/pay.py": PAY, "app/api.py": "from app import pay\n", "app/__init__.py": ""}
    repo.commit(files | {"tests/test_pay.py": "import app.pay\n"}, "Add payments")
    for number in range(3):
        repo.commit(
            {"app/pay.py": f"{PAY}# {number}\n", "rates.csv": str(number)}, "Tune the rates"
        )
    charge = anchored("app/pay.py", "Till.charge")
    kb.put("decision.cents", "## Rejected\n\nFloats.\n", description="Money.", **charge)
    kb.put("constraint.limit", **anchored("app/pay.py", "Till"))
    kb.put("risk.double", strauss_status="open", **anchored("app/pay.py"))
    kb.put("decision.credit", strauss_status="rejected", **charge)
    kb.put("fact.old", **replaced_by("fact.new"), **anchored("app/pay.py", "refund"))
    kb.put("fact.new", **replaces("fact.old"))
    kb.put("flow.checkout", **links(depends_on="decision.cents"))
    kb.put("fact.elsewhere", **anchored("app/api.py"))
    kb.json("anchor-resolve", "decision.cents")
    repo.write("app/pay.py", PAY.replace("3", "4"))
    return kb


def test_a_file(project, repo):
    repo.write(
        "docs/kb/contract.api.md", "---\ntype: contract\nstrauss_anchors: {file: app/pay.py}\n---\n"
    )
    project.json("pin", "docs/kb")
    brief = project.json("brief", "pay.py", "--json", cwd="app")
    assert pick(brief["open"], "conceptId") == ["risk.double"]
    in_force = ["constraint.limit", "decision.cents", "fact.new", "contract.api"]
    assert pick(brief["inForce"], "conceptId") == in_force
    assert brief["inForce"][2]["replaces"] == ["fact.old"]
    assert brief["inForce"][3]["bundlePath"] == "docs/kb"
    assert pick(brief["rejected"], "conceptId") == ["decision.credit", "decision.cents"]
    assert pick(brief["drift"], "conceptId") == ["decision.cents"]
    assert pick(brief["dependants"], "conceptId") == ["flow.checkout"]
    assert brief["importers"] == [{"file": "app/api.py"}]
    assert brief["coChanged"] == [{"file": "rates.csv", "count": 3}]
    assert brief["tests"] == [{"file": "tests/test_pay.py"}]
    assert pick(brief["commits"], "subject") == [*["Tune the rates"] * 3, "Add payments"]
    assert brief["cuts"] == []

    text = project.text("brief", "app/pay.py")
    order = ["risk.double", "why: Money.", "Floats.", "## Drift", "flow.checkout", "app/api.py"]
    assert sorted(order, key=text.index) == order


def test_a_symbol_and_a_folder(project):
    brief = project.json("brief", "app/pay.py#refund", "--json")
    assert pick(brief["open"] + brief["inForce"], "conceptId") == ["risk.double", "fact.new"]
    brief = project.json("brief", "app/pay.py#charge", "--json")
    assert pick(brief["inForce"], "conceptId") == ["constraint.limit", "decision.cents"]
    assert "fact.elsewhere" in project.text("brief", "app")
    assert "Did you mean refund" in project.run("brief", "app/pay.py#refnud").stderr
    assert "does not exist" in project.run("brief", "app/py.py").stderr


@pytest.mark.parametrize("budget", [100, 150, 400])
def test_the_budget_holds_and_every_cut_is_counted(direct, repo, budget):
    repo.commit({"a.py": ""})
    for number in range(40):
        direct.put(f"fact.n{number}", description="A reason. " * 5, **anchored("a.py"))
    assert len(direct.text("brief", "a.py", "--budget", budget)) <= 4 * budget
    brief = direct.json("brief", "a.py", "--budget", budget, "--json")
    assert {"section": "inForce", "omitted": 40 - len(brief["inForce"])} in brief["cuts"]
    assert brief["inForce"]


def test_with_no_target_it_orients(project):
    brief = project.json("brief", "--json")
    assert brief["summary"].startswith("6 live records")
    assert pick(brief["open"] + brief["drift"], "conceptId") == ["risk.double", "decision.cents"]
    assert brief["busiest"][0] == {"file": "app/pay.py", "count": 4}
