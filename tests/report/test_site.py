"""The site, opened from disk in headless Chromium."""

import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from documents import finding, run_document, save, sweep_document
from helpers import CHECKOUT, COMMAND, TORCH, call, tensorcase, write_case

pytestmark = pytest.mark.extended

HOSTILE = "<script>document.title = 'ran'</script><img src=missing.png>"
NORM = "0a3b71ab"  # instance_norm's gradient, a known finding
ODD_NAME = "it's\x1b[2J 100%\n"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    many = {f"many-{number:03}": "ok" for number in range(150)}
    cases = [{"id": "hostile", "source": HOSTILE, "summary": HOSTILE, "report": "javascript:alert(1)"}]
    counts = {"ran": 2, "refused": 1, "dtypes": {"float32": {"passed": 1}, "int8": {"refused": 1}}, "layouts": {}}
    failing = {**counts, "dtypes": {}, "layouts": {"stepped": {"failed": 1, "passed": 1}}}
    coverage = [{"env": "torch-latest", "op": "add", **failing}, {"env": "torch-latest", "op": "mul", **counts}]
    coverage += [{"env": "torch-latest", "op": f"op{number}", **counts} for number in range(80)]
    coverage += [
        {**coverage[1], "op": "instance_norm"},
        {**coverage[1], "op": "sort", "ran": 0, "refused": 0, "dtypes": {}},
    ]
    swept = sweep_document(["add"], status="new", coverage=coverage, seed=20270102, budget=600.0)
    check = {"operands": {"x": {"dtype": "float32"}}, "gradient": "channels_last"}
    swept["findings"] += [finding("instance_norm") | {"id": NORM, "status": "known", "check": check}]
    cases += [{"id": ODD_NAME, "in_corpus": False}]
    before = save(
        folder / "before", run_document({"hostile": "ok", "many-000": "reproduced"}, written="2027-01-01T03:00")
    )
    tonight = save(
        folder / "tonight",
        run_document(
            {"hostile": "reproduced", "collagen-68-uint8-div": "ok", **many},
            message=HOSTILE,
            cases=cases,
            written="2027-01-02T03:00",
        ),
        run_document({"hostile": "flaky"}, device="cuda"),
        run_document({"k2-969-arc-post": "ok"}, env="k2-latest"),
        run_document({ODD_NAME: "ok"}, env=TORCH, version="1.2.0"),
        run_document(
            {"autogluon-2777-int32-labels": "reproduced"},
            env="torch-1.12.1",
            version="1.12.1",
            message="only tonight's words",
        ),
        swept,
    )
    assert (
        tensorcase("report", tonight, "--previous", before, "--expect", "latest", "--out", folder / "out").status == 3
    )
    return folder / "out"


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    assert path, "these tests need Chromium on the path; tests/run --all installs it"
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


def bugs(page):
    return page.locator(".bug:visible > a").all_inner_texts()


def states(page, op):
    return page.locator(f".heat tr[data-text={op}] td").evaluate_all("cells => cells.map(cell => cell.title)")


def copied(page, button):
    button.click()
    expect(button).to_have_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")


def test_the_page_leads_with_what_changed_and_shows_a_missing_shard(page):
    expect(page.locator("h1")).to_have_text(re.compile("^1 regression, 1 new finding, 2 missing, 1 upstream fix"))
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
    page.get_by_role("button", name="Copy").first.click()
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
    assert states(page, "add") == ["untested", "untested", "failed", "untested"]
    assert states(page, "mul") == ["passed", "refused", "untested", "untested"]


def test_nothing_overflows_a_phone(page, site):
    page.set_viewport_size({"width": 360, "height": 740})
    for path in (
        "index.html",
        "cases/collagen-68-uint8-div.html",
        "sweeps/torch-latest-cpu.html",
        f"groups/torch-{NORM}.html",
        "releases/torch-2.16.0.html",
    ):
        page.goto((site / path).as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path


@pytest.mark.parametrize(
    ("words", "wanted"),
    [
        ("expected scalar type Long", "autogluon-2777-int32-labels"),
        ("only tonight's words", "autogluon-2777-int32-labels"),
        ("Expected stride: 1. Given: 2 get_arc_post", "get_arc_post "),
        ("instance_norm", f"instance_norm {NORM}"),
    ],
)
def test_a_search_finds_the_cases_and_findings_with_a_message_or_an_operator(page, words, wanted):
    page.get_by_label("Search").fill(words)
    assert any(each.startswith(wanted) for each in bugs(page)), bugs(page)
    assert page.locator("#bugs .count").inner_text().split()[1] == "of"


def test_a_heat_map_marks_a_known_findings_dtype_and_layout_and_leads_to_it(page, site):
    page.goto((site / "sweeps/torch-latest-cpu.html").as_uri())
    assert states(page, "instance_norm") == ["failed", "refused", "untested", "failed"]
    page.get_by_role("link", name="instance_norm fails with channels_last").click()
    expect(page.locator("article:target h3")).to_be_in_viewport()
    expect(page.locator("article:target pre")).to_contain_text("F.instance_norm(")
    expect(page.locator("article:target pre")).to_be_visible()


def test_a_release_and_an_outcome_narrow_the_page_and_are_kept_in_the_address(page):
    page.get_by_label("Release").select_option("k2-1.14")
    page.get_by_label("Outcome").select_option("exception")
    page.reload()
    assert page.url.endswith("?release=k2-1.14&outcome=exception")
    assert set(
        page.locator(".bug:visible small").evaluate_all("all => all.map(each => each.textContent.split(';')[0])")
    ) == {"k2, exception"}
    page.get_by_label("Search").fill("get_arc_post")  # the page shows only the first few
    assert "k2-969-arc-post" in bugs(page)
    page.get_by_label("Release").select_option("k2-1.23.4")
    assert "k2-969-arc-post" not in bugs(page) != []
    page.get_by_label("Search").fill("")
    page.get_by_label("Release").select_option("torch-1.12.1")
    assert shown(page) == ["autogluon-2777-int32-labels"]


def test_an_address_with_a_filter_opens_on_its_results(page, site):
    page.set_viewport_size({"width": 360, "height": 640})
    expect(page.locator(".bug:visible").first).not_to_be_in_viewport()
    page.goto(f"{(site / 'index.html').as_uri()}?q=median")
    expect(page.locator(".bug:visible").first).to_be_in_viewport()


def test_each_finding_has_an_address_that_opens_it_with_its_script(page, site):
    page.get_by_label("Search").fill("ragged_unique stepped")
    page.locator(".bug:visible > a").first.click()
    address = page.url
    page.goto("about:blank")
    page.goto(address)
    expect(page.locator("article:target h3")).to_contain_text("ragged_unique")
    expect(page.locator("article:target pre")).to_be_in_viewport()
    headings = page.locator("article h3").all_inner_texts()
    assert len(set(headings)) == len(headings) > 10


def test_a_case_shows_every_recorded_release_and_where_it_went(page, site):
    page.goto((site / "cases/k2-969-arc-post.html").as_uri())
    expect(page.locator("main")).to_contain_text("It was fixed after k2 1.15.1, and by 1.16.")
    assert page.locator(".record a").all_inner_texts() == ["1.13", "1.14", "1.15.1", "1.16", "1.23.4"]
    page.get_by_role("link", name="1.15.1").click()
    expect(page.locator("h1")).to_have_text("Known bugs of k2 1.15.1")
    assert "k2-969-arc-post" in bugs(page)


def test_bad_news_comes_first_and_a_new_finding_stands_out(page):
    headings = [each.rpartition(" ")[0] for each in page.locator("#changes h2").all_inner_texts()]
    assert headings[:4] == ["Regressions", "New findings", "Missing", "Upstream fixes"]
    expect(page.locator("#changes .badge")).to_be_in_viewport()
    expect(page.locator(".bug").first).to_contain_text("new add")


def test_the_command_of_a_cuda_result_or_case_names_the_device(page, site):
    page.goto((site / "cases/hostile.html").as_uri())
    assert copied(page, page.locator("article", has_text="(cuda)").get_by_role("button")).endswith("--device cuda")
    page.goto((site / "cases/pytorch-181505-maximum-narrow-out.html").as_uri())
    expect(page.locator("code")).to_contain_text("--device cuda")


def test_the_command_of_a_script_with_a_control_character_in_its_name_runs(page, tmp_path):
    page.get_by_label("Search").fill("100%")
    page.locator("#cases tbody tr:visible a").click()
    command = copied(page, page.locator(".command button"))
    write_case(tmp_path, ODD_NAME)
    done = call("sh", "-c", command, cwd=tmp_path, PATH=f"{Path(COMMAND[0]).parent}:/usr/bin:/bin")
    assert (command.isprintable(), done.status, "1 reproduced" in done.out) == (True, 0, True), done.err


def test_the_keyboard_reaches_a_command_and_its_copy_button(page, site):
    page.goto((site / "cases/k2-969-arc-post.html").as_uri())
    for _ in range(40):
        page.keyboard.press("Tab")
        if page.locator("code:focus").count():
            break
    expect(page.locator("code:focus")).to_have_css("outline-style", "solid")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("button:focus")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()").startswith("tensorcase run k2-969-arc-post --env k2-")


def test_a_sweep_gives_its_seed_its_budget_and_what_it_did_not_reach(page, site):
    page.goto((site / "sweeps/torch-latest-cpu.html").as_uri())
    expect(page.locator("main")).to_contain_text("Seed 20270102, budget 600 s")
    expect(page.locator(".gap", has_text="the budget ended before").locator("p")).to_have_text("sort")


@pytest.mark.parametrize("width", [360, 1280])
@pytest.mark.parametrize(
    ("path", "table"), [("index.html", "[data-framework=torch]"), ("sweeps/torch-latest-cpu.html", "main")]
)
def test_the_headers_of_a_long_table_stay_when_it_or_the_page_scrolls(page, site, width, path, table):
    page.set_viewport_size({"width": width, "height": 640})
    page.goto((site / path).as_uri())
    box = page.locator(f"{table} .scroll").first
    box.evaluate("box => { box.scrollIntoView(); box.scrollTo(999, 900); scrollBy(0, 200) }")
    expect(box.locator("tbody tr:visible").first).not_to_be_in_viewport()
    expect(box.locator("thead th").last).to_be_in_viewport(ratio=0.9)
    expect(box.locator("thead th").first).to_be_in_viewport(ratio=0.9)


def test_no_hits_the_legend_and_the_trend_explain_themselves(page):
    expect(page.locator("#cases dl div", has_text="flaky")).to_contain_text("its repeats disagree")
    assert page.locator("#cases dd").count() == 9
    assert {"results", "night", "0", "160", "2027-01-01", "2027-01-02"} <= set(
        page.locator("#trend text").all_text_contents()
    )
    page.get_by_label("Search").fill("no-such-words")
    expect(page.locator("#bugs [role=status]")).to_contain_text("No case or finding matches")
    page.get_by_role("button", name="Clear the filters").first.click()
    assert (len(bugs(page)), "?" in page.url) == (8, False)


def test_every_link_leads_to_a_page_and_a_place_on_it(site):
    pages = {path: path.read_text() for path in site.rglob("*.html")}
    links = {
        (path.parent / (name or path.name), place)
        for path, text in pages.items()
        for name, place in re.findall(r'<a href="(?!http)([^"#]*)#?([^"]*)"', text)
    }
    assert len(links) > 300
    for path, place in links:
        assert not place or f'id="{place}"' in pages[path.resolve()], (path, place)
        assert path.resolve() in pages
