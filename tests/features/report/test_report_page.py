"""The page in a real browser. No test may leave an error, a dialog or a request behind."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from support.environment import hermetic_env
from support.records import links, replaced_by, replaces, written

PAY = "def charge(cents):\n    return cents * 3\n"
SCRIPT = "</script><script>alert(1)</script><img src=x onerror=alert(2)><!-- $data"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("no `chromium` on PATH; install it to test the report in a browser")
    home = tmp_path_factory.mktemp("browser")  # it starts before any test has its scratch home
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, env=hermetic_env(home, home))


@pytest.fixture
def visit(browser, direct):
    page, address, unwanted = browser.new_page(offline=True), direct.root / "kb-report.html", []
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


def test_what_needs_attention_comes_first(direct, repo, visit):
    repo.commit({"pay.py": PAY, "notes.txt": "One."})
    anchors = [{"file": "pay.py", "symbol": "charge"}]
    fields = {"slug": "pay", "title": "pay", "why": "W.", "anchors": anchors}
    direct.json("write", "fact", "--resolve", stdin=fields)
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


def test_a_record_full_of_scripts_stays_text(direct, visit):
    body = (
        f"{SCRIPT}\n\n[a](javascript:alert(3)) [b](data:text/html,x) [c](//example.invalid) "
        "![d](https://example.invalid/d.png) [e](https://example.invalid/e)\n\n"
        '| f |\n|--:|\n| g |\n\n```"><script>\nh\n```\n'
    )
    direct.put("fact.other", **links(related_to="fact.evil"))
    direct.put(
        "fact.evil",
        body,
        **dict.fromkeys(["type", "title", "description", "strauss_owner"], SCRIPT),
        **written("2024-01-01", by=SCRIPT),
        tags=[SCRIPT],
        sources=[{"id": "s", "resource": "javascript:alert(4)", "title": SCRIPT}],
        strauss_anchors=[{"file": SCRIPT}],
    )
    for route in ("/", "/records", "/timeline", "/record/fact.evil"):
        page = visit(route)
        expect(page.locator("main")).to_contain_text(SCRIPT)
        expect(page.locator("main :is(script, img, [onerror])")).to_have_count(0)
    expect(page.locator(".prose")).to_contain_text(SCRIPT)
    expect(page.locator("main a[href]:not([href^='#/'])")).to_have_text(["e"])


def test_links_chain_graph_and_timeline(direct, visit):
    direct.put("fact.old", **replaced_by("fact.new"), **written("2024-01-01T09:00:00Z"))
    keys = replaces("fact.old") | links(depends_on="fact.base") | written("2024-02-01T09:00:00Z")
    direct.put("fact.new", "See [the base](fact.base.md).", **keys)
    direct.put("fact.base")

    page = visit("/record/fact.old")
    page.locator(".callout a").click()
    expect(page.locator("h1")).to_have_text("new")
    expect(page.locator(".chain li > :first-child")).to_have_text(["old", "new"])
    expect(page.locator(".graph .caption")).to_have_text(
        ["supersedes", "depends on", "this record"]
    )
    page.locator(".prose a").click()
    expect(page.locator("h1")).to_have_text("base")
    page.locator(".node:not(.hub)").click()
    expect(page.locator("h1")).to_have_text("new")
    page.get_by_role("link", name="Timeline").click()
    expect(page.locator("time")).to_have_text(["1 Feb 2024", "1 Jan 2024"])
    expect(visit("/record/%E0").locator("h1")).to_have_text("No such record")


def test_search_filters_and_pages_by_keyboard(direct, visit):
    for number in range(60):
        direct.put(f"fact.n{number}")
    direct.put("decision.a", "A tombstone & more.", tags=["storage"])
    direct.put("fact.tombstones")

    page = visit("/records")
    expect(page.locator(".row")).to_have_count(50)
    page.locator(".more").press("Enter")
    expect(page.locator(".row")).to_have_count(62)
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
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(19, 21, 24)")
    page.locator("#theme").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(248, 247, 244)")


def test_nothing_is_wider_than_a_phone(direct, visit):
    long = "x" * 300
    direct.put("fact.b")
    keys = links(related_to="fact.b") | written("2024-01-01") | {"strauss_status": "open"}
    direct.put("risk.a", f"```\n{long}\n```\n", title=long, tags=[long], **keys)
    visit().set_viewport_size({"width": 360, "height": 700})
    for route in ("/", "/records", "/timeline", "/record/risk.a"):
        page = visit(route)
        page.reload()
        assert page.evaluate("document.documentElement.scrollWidth") == 360, route
