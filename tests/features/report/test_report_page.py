"""The page in a real browser. No test may leave an error, a dialog or a request behind."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from support.environment import hermetic_env
from support.records import anchored, links, replaced_by, replaces, written

PAY = "def charge(cents):\n    return cents * 3\n"
SCRIPT = "</script><script>alert(1)</script><img src=x onerror=alert(2)><!-- $data"
# Either browser is in a dark system, eight hours behind UTC.
READER = {"offline": True, "color_scheme": "dark", "timezone_id": "America/Los_Angeles"}
DARK_FIREFOX = {"ui.systemUsesDarkTheme": 1, "layout.css.prefers-color-scheme.content-override": 0}


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    name = os.environ.get("REPORT_BROWSER", "chromium")
    if not (program := shutil.which(name)):
        stop = pytest.fail if "REPORT_BROWSER" in os.environ else pytest.skip
        stop(f"no `{name}` on PATH; install it to test the report in a browser")
    home = tmp_path_factory.mktemp("browser")  # it starts before any test has its scratch home
    options = {"executable_path": program, "env": hermetic_env(home, home)}
    with sync_playwright() as playwright:
        if "firefox" in name:  # this channel drives a stock Firefox, over WebDriver BiDi
            yield playwright.firefox.launch(
                channel="moz-firefox", firefox_user_prefs=DARK_FIREFOX, **options
            )
        else:
            yield playwright.chromium.launch(**options)


@pytest.fixture
def visit(browser, direct):
    page, address, unwanted = browser.new_page(**READER), direct.root / "kb-report.html", []
    page.on("request", lambda r: r.url.startswith(address.as_uri()) or unwanted.append(r.url))
    page.on("console", lambda message: unwanted.append(message.text))  # policy violations too
    page.on("pageerror", lambda error: unwanted.append(error))
    page.on("dialog", lambda dialog: (unwanted.append(dialog.message), dialog.dismiss()))

    def visit(route="/"):
        if not address.exists():
            direct.text("report")
        page.goto(f"{address.as_uri()}#{route}")
        return page

    yield visit
    page.close()
    assert unwanted == []


def stamp(direct, slug, anchor):
    direct.text("write", "fact", "--title", slug, "--why", "W.", "--anchor", anchor, "--resolve")


def test_what_needs_attention_comes_first(direct, repo, visit):
    repo.commit({"pay.py": PAY, "notes.txt": "One."})
    stamp(direct, "pay", "pay.py#charge")
    source = {"id": "n", "resource": "notes.txt", "strauss_file_hash": f"sha256:{'0' * 64}"}
    direct.put("fact.noted", sources=[source])
    direct.put("fact.old", stale_after="2001-01-01")
    direct.put("fact.dropped", stale_after="2001-01-01", strauss_status="rejected")
    direct.put("risk.fire", strauss_status="open")
    direct.put("fact.one", "One.", strauss_key="k")
    direct.put("fact.two", "Two.", strauss_key="k")
    direct.put_text("fact.broken.md", "no frontmatter")
    repo.commit()
    repo.write("pay.py", PAY.replace("*", "+"))

    page = visit()
    expect(page.locator("h1")).to_have_text("6 records need attention")
    expect(page.locator(".tile strong")).to_have_text(["1", "1", "1", "1", "2"])
    expect(page.locator(".title")).to_have_text(["pay", "noted", "old", "fire", "one", "two"])
    expect(page.locator(".diff .removed")).to_have_text("- return cents * 3")
    expect(page.locator(".diff .added")).to_have_text("+ return cents + 3")
    expect(page.locator(".callout")).to_contain_text("fact.broken.md")


def test_cards_are_the_changes_of_settle_and_lead_to_their_files(direct, repo, visit):
    tax = "def rate(region):\n    return RATES[region.lower()] or DEFAULT\n"
    repo.commit({"pay.py": PAY, "src/tax.py": tax, "old.py": "def legacy():\n    return None\n"})
    repo.write("draft.py", "def draft():\n    return 1\n")
    repo.commit()
    repo.write("draft.py", "def draft():\n    return 2\n")  # stamped, and never committed
    anchors = {"a": "src/tax.py#rate", "b": "old.py#legacy", "c": "draft.py#draft"}
    anchors |= {"d": "pay.py#charge", "e": "pay.py#charge", "f": "lib/**/*.py"}
    repo.write("lib/deep/util.py", "")
    for slug, anchor in anchors.items():
        stamp(direct, slug, anchor)
    direct.put("fact.g", resource="./src/tax.py#L2")
    direct.put("fact.h", "It was in `lib/rates.py`.", resource="https://example.invalid/a.py")
    repo.git("mv", "src/tax.py", "lib/rates.py")
    repo.git("rm", "old.py")
    repo.write("pay.py", PAY.replace("*", "+"))
    repo.write("draft.py", "def draft():\n    return 3\n")

    page, changes = visit(), direct.json("settle", "--list", "--json")["changes"]
    cards = page.locator(".change")
    expect(cards.locator("header code")).to_have_text([each["anchor"] for each in changes])
    expect(cards.locator(".badge")).to_have_text(["Changed", "Gone", "Changed", "Moved"])
    expect(cards.locator(".claims code")).to_have_text([f"fact.{slug}" for slug in "cbdea"])
    unknown, gone, changed, moved = cards.all()
    expect(unknown).to_contain_text("is not in this clone's history")
    expect(unknown.locator(".diff span.same")).to_have_text(["def draft():", "return 3"])
    expect(gone.locator(".added, .removed")).to_have_text(["-def legacy():", "- return None"])
    expect(moved.locator(".note")).to_have_text("moved to lib/rates.py#rate")
    expect(moved.locator(".diff")).to_have_count(0)
    changed.get_by_role("button").click()
    expect(changed.get_by_role("button")).to_have_text("Copied")
    search = page.get_by_label("Search records")
    search.press("Control+v")
    expect(search).to_have_value("strauss-kb settle --at 'pay.py#charge' --holds --reason WHY")

    for typed, titles in {
        "./src/tax.py": "ag",
        "lib/rates.py": "agfh",
        "lib\\deep\\util.py:3": "f",
        "./pay.py#charge": "de",
        "tax.py": "ag",
    }.items():
        search.fill(typed)
        expect(page.locator(".title")).to_have_text([*titles])
    page.get_by_role("link", name="Files").click()
    names = ["lib/", "src/", "draft.py", "old.py", "pay.py"]
    expect(page.locator(".folder code")).to_have_text(names)
    for name in ("lib/", "rates.py"):
        page.locator(".folder").get_by_text(name).click()
    expect(page.locator(".title")).to_have_text([*"agf"])


def test_anchors_with_no_stamp_are_no_all_clear(direct, visit):
    direct.put("fact.a", strauss_anchors=[{"file": "a.py"}, {"file": "b.py"}])
    direct.put("fact.b", strauss_status="rejected", **anchored("c.py"))
    page = visit()
    expect(page.locator("h1")).to_have_text("2 anchors are not being watched")
    expect(page.locator(".command code")).to_have_text("strauss-kb anchor-resolve --all")
    page.locator(".callout a").click()
    expect(page.locator(".title")).to_have_text(["a"])


def test_a_record_full_of_scripts_stays_text(direct, visit):
    body = (
        f"{SCRIPT}\n\n[a](javascript:alert(3)) [b](data:text/html,x) [c](//example.invalid) "
        "![d](https://example.invalid/d.png) [e](https://example.invalid/e)\n\n"
        '| f |\n|--:|\n| g |\n\n```"><script>\nh\n```\n\n'
        "i[^<img/src=x>]\n\n[^<img/src=x>]: j\n"
    )
    direct.put("fact.other", **links(related_to="fact.evil"))
    direct.put(
        "fact.evil",
        body,
        **dict.fromkeys(["type", "title", "description", "strauss_owner"], SCRIPT),
        **written("2024-01-01", by=SCRIPT),
        tags=[SCRIPT],
        resource="javascript:alert(5)",
        verified=[{"by": SCRIPT, "at": SCRIPT, "note": SCRIPT}],
        sources=[{"id": "s", "resource": "javascript:alert(4)", "title": SCRIPT}],
        strauss_anchors=[{"file": SCRIPT}],
    )
    for route in ("/", "/records", "/files", "/timeline", "/record/fact.evil"):
        page = visit(route)
        expect(page.locator("main")).to_contain_text(SCRIPT)
        expect(page.locator("main :is(script, img, [onerror])")).to_have_count(0)
    expect(page.locator(".prose")).to_contain_text(SCRIPT)
    expect(page.locator("main a[href]:not([href^='#/'])")).to_have_text(["e"])


def test_links_chain_graph_and_timeline(direct, visit):
    direct.put("fact.first", **replaced_by("fact.old"), **written("2023-12-01"))
    direct.put("fact.old", **replaced_by("fact.new"), **written("2024-01-01T03:00:00Z"))
    keys = replaces("fact.old") | links(depends_on="fact.base") | written("2024-02-01T09:00:00Z")
    direct.put("fact.new", "See [the base](fact.base.md).", **keys)
    direct.put("fact.base")

    page = visit("/record/fact.first")
    page.locator(".callout a").click()
    expect(page.locator("h1")).to_have_text("new")
    expect(page.locator(".chain li > :first-child")).to_have_text(["first", "old", "new"])
    expect(page.locator(".graph .caption")).to_have_text(
        ["supersedes", "depends on", "this record"]
    )
    page.locator(".prose a").click()
    expect(page.locator("h1")).to_have_text("base")
    page.locator(".node:not(.hub)").click()
    expect(page.locator("h1")).to_have_text("new")
    page.get_by_role("link", name="Timeline").click()
    expect(page.locator("time")).to_have_text(
        ["1 Feb 2024 01:00", "31 Dec 2023 19:00", "1 Dec 2023"], use_inner_text=True
    )
    expect(visit("/record/%E0").locator("h1")).to_have_text("No such record")


def test_footnotes_checks_and_reasons_are_shown(direct, visit):
    body = "Cited[^1] twice[^s].\n\n[^1]: Once.\n[^2]: Never cited.\n[^s]: The spec\n"
    direct.put("fact.a", body, sources=[{"id": "s", "resource": "spec.md", "title": "The spec"}])
    direct.text("verify", "fact.a", "--note", "Read the spec.", actor="human:one")
    direct.text("status", "fact.a", "proposed", actor="human:one")
    direct.text("edit", "fact.a", "--rename", "b", actor="human:one")
    direct.text("forget", "fact.b", "--reason", "The spec was withdrawn.", actor="human:two")

    page = visit("/record/fact.a")
    expect(page.locator(".footnote")).to_have_text(["1 Once.", "2 Never cited.", "s The spec"])
    page.locator(".cite").last.click()
    expect(page.locator(".footnote").last).to_be_focused()
    expect(page.locator(".checks")).to_contain_text("Read the spec.")
    expect(page.locator(".callout")).to_contain_text("ForgottenThe spec was withdrawn.")
    expect(visit("/timeline").locator(".timeline p")).to_contain_text(
        [
            "Forgotten by human:two: The spec was withdrawn.",
            "Renamed by human:one: it was fact.a",
            "Marked proposed by human:one",
            "Verified by human:one",
        ]
    )


def test_search_ranks_as_query_does(direct, visit):
    direct.put("decision.keys", "Orders differ by region.", title="Keys include the region")
    direct.put("fact.regions", "EU is eu, so why not?", title="Regions ignore case")
    direct.put("fact.rotation", "A signing key is rotated by `rotateKeys`, in the café.")
    direct.put("fact.server", "The HTTPServer caches URLs. 缓存键包含区域", tags=["caching"])
    page = visit()
    for question in (
        *("why do keys have a region", "region?", "rotate_keys", "cached urls", "http server"),
        *("CAFE", "区域", "why not", "otat", "zzyzx"),
    ):
        page.get_by_label("Search records").fill(question)
        titles = [hit["title"] for hit in direct.json("query", question)]
        assert bool(titles) == (question != "zzyzx")
        expect(page.locator(".title")).to_have_text(titles)


def test_filters_take_typed_letters_and_count_what_is_left(direct, visit):
    direct.put("fact.a", tags=["search"])
    direct.put("fact.b", tags=["storage", "testing"])
    direct.put("risk.c", tags=["storage"])
    page = visit("/records")
    page.get_by_label("Tag").press_sequentially("st")
    expect(page.locator(".title")).to_have_text(["b", "c"])
    kinds = page.get_by_label("Type").locator("option")
    expect(kinds).to_have_text(["Any type", "Fact (1)", "Risk (1)"])
    page.get_by_label("Type").select_option("risk")
    expect(page.get_by_label("Tag").locator("option")).to_have_text(["Any tag", "storage (1)"])


def test_search_filters_and_pages_by_keyboard(direct, visit):
    for number in range(60):
        direct.put(f"fact.n{number}")
    direct.put("decision.a", "A tombstone & more.", tags=["storage"])
    direct.put("fact.tombstones")

    page = visit("/records")
    expect(page.locator(".row")).to_have_count(50)
    page.locator(".more").press("Enter")
    expect(page.locator(".row")).to_have_count(62)
    page.keyboard.type("jj")
    selected, top = page.locator(".title").nth(52), page.evaluate("scrollY")
    assert top > 1000
    page.keyboard.press("Enter")
    expect(page.locator(".record")).to_be_visible()
    for come_back in (page.go_back, page.reload):
        come_back()
        expect(selected).to_be_focused()
        assert page.evaluate("scrollY") == top
    page.keyboard.press("j")
    expect(page.locator(".title").nth(53)).to_be_focused()
    page.evaluate("scrollTo(0, 1000)")
    page.keyboard.press("j")
    assert page.evaluate("document.activeElement.matches('.title') && scrollY > 800")
    page.keyboard.type("/tombstone")
    expect(page.locator(".title")).to_have_text(["tombstones", "a"])
    for key in ("Enter", "j", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("h1")).to_have_text("a")
    page.go_back()
    page.get_by_label("Tag").select_option("storage")
    page.reload()
    expect(page.locator(".title")).to_have_text(["a"])
    expect(page.get_by_label("Search records")).to_have_value("tombstone")


def test_dark_follows_the_system_until_it_is_switched(visit):
    page = visit()
    expect(page.locator("h1")).to_have_text("No records yet")
    expect(page.locator("body")).to_have_css("background-color", "rgb(19, 21, 24)")
    page.locator("#theme").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(248, 247, 244)")
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(248, 247, 244)")


def test_nothing_is_wider_than_a_phone(direct, visit):
    long = "x" * 300
    direct.put("fact.b")
    keys = links(related_to="fact.b") | written("2024-01-01") | {"strauss_status": "open"}
    direct.put("risk.a", f"```\n{long}\n```\n", title=long, tags=[long], **keys, **anchored(long))
    visit().set_viewport_size({"width": 360, "height": 700})
    for route in ("/", "/records", "/files", "/timeline", "/record/risk.a"):
        page = visit(route)
        page.reload()
        widths = "root => [innerWidth, root.scrollWidth - root.clientWidth]"
        assert page.locator("html").evaluate(widths) == [360, 0], route
