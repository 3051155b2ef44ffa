"""The site, opened from disk in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from documents import run_document, save, sweep_document
from helpers import CHECKOUT, tensorcase

HOSTILE = "<script>document.title = 'ran'</script><img src=missing.png>"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    many = {f"many-{number:03}": "ok" for number in range(150)}
    cases = [{"id": "hostile", "source": HOSTILE, "summary": HOSTILE, "report": "javascript:alert(1)"}]
    counts = {"ran": 2, "refused": 1, "dtypes": {"float32": {"passed": 1}, "int8": {"refused": 1}}, "layouts": {}}
    failing = {**counts, "dtypes": {}, "layouts": {"stepped": {"failed": 1, "passed": 1}}}
    coverage = [{"env": "torch-latest", "op": "add", **failing}, {"env": "torch-latest", "op": "mul", **counts}]
    before = save(folder / "before", run_document({"hostile": "ok"}))
    tonight = save(
        folder / "tonight",
        run_document({"hostile": "reproduced", "collagen-68-uint8-div": "ok", **many}, message=HOSTILE, cases=cases),
        run_document({"hostile": "flaky"}, device="cuda"),
        run_document({"k2-969-arc-post": "ok"}, env="k2-latest"),
        sweep_document(["add"], status="new", coverage=coverage),
    )
    assert (
        tensorcase("report", tonight, "--previous", before, "--expect", "latest", "--out", folder / "out").status == 3
    )
    return folder / "out"


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    assert path, "these tests need Chromium on the path; tests/run installs it"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-quic"])


@pytest.fixture
def page(browser, site):
    """The front page. Any console error or outside request fails the test."""
    complaints = []
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        page = context.new_page()
        page.on("console", lambda message: complaints.extend([message.text] * (message.type == "error")))
        page.on("pageerror", complaints.append)
        page.on(
            "request", lambda request: complaints.extend([request.url] * (not request.url.startswith(site.as_uri())))
        )
        page.goto((site / "index.html").as_uri())
        yield page
    assert complaints == []


def shown(page):
    return page.locator("#cases tbody tr:visible th").all_inner_texts()


def test_the_page_leads_with_what_changed_and_shows_a_missing_shard(page):
    expect(page.locator("h1")).to_have_text("1 regression, 1 new finding, 2 missing, 1 unlike the record")
    expect(page.locator("[data-framework=paddle] thead")).to_contain_text("missing")


def test_filters_narrow_the_grids_and_are_kept_in_the_address(page):
    page.get_by_label("Search").fill("UINT8 div")
    assert shown(page) == ["collagen-68-uint8-div"]
    page.get_by_label("Search").fill("")
    page.get_by_label("Verdict").select_option("flaky")
    page.reload()
    assert (page.url.endswith("?verdict=flaky"), shown(page)) == (True, ["hostile"])
    page.get_by_label("Device").select_option("cpu")
    assert shown(page) == []
    page.get_by_label("Verdict").select_option("")
    page.get_by_label("Framework").select_option("k2")
    assert shown(page) == ["k2-969-arc-post"]


def test_a_long_grid_is_shown_in_parts_and_searched_whole(page):
    assert "many-149" not in shown(page)
    page.get_by_role("button", name="Show more").click()
    assert "many-149" in shown(page)
    page.get_by_label("Search").fill("many-149")
    assert shown(page) == ["many-149"]


def test_a_case_is_one_click_away_and_its_script_is_copied_whole(page):
    page.get_by_role("link", name="collagen-68-uint8-div").click()
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert (
        page.evaluate("navigator.clipboard.readText()")
        == (CHECKOUT / "cases/torch/collagen-68-uint8-div.py").read_text()
    )
    expect(page.locator("code")).to_have_text("tensorcase run collagen-68-uint8-div --env torch-2.0")


def test_markup_in_a_message_or_a_case_is_shown_as_text(page):
    expect(page.locator("samp").first).to_have_text(HOSTILE)
    page.locator("#changes").get_by_role("link", name="hostile").first.click()
    expect(page.locator("article pre").first).to_have_text(HOSTILE)
    assert page.title().startswith("hostile")
    assert page.locator("main img, main script, main a").count() == 0


def test_a_finding_leads_to_its_sweep_and_its_heat_maps(page):
    page.locator("#changes").get_by_role("link", name="add").click()
    expect(page.locator("article:target")).to_contain_text("add dies")
    states = page.locator(".heat td").evaluate_all("cells => cells.map(cell => cell.title)")
    assert states == ["untested", "untested", "passed", "refused", "failed", "untested"]


def test_nothing_overflows_a_phone(page, site):
    page.set_viewport_size({"width": 360, "height": 740})
    for path in "index.html", "cases/collagen-68-uint8-div.html", "sweeps/torch-latest-cpu.html":
        page.goto((site / path).as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
