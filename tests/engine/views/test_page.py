"""The HTML page, in Chromium, and the Markdown comment."""

import pytest
from markdown_it import MarkdownIt

from tests.support.tools import need_offline, program

MARKUP = "</script><img src=x onerror=\"document.title='run'\"><!-- ```"
HOSTILE = """
variable "markup" {}
variable "revision" { default = 1 }
resource "terraform_data" "named" {
  for_each         = toset([var.markup])
  input            = { (var.markup) = "${var.markup}\\n```\\n<b>${var.revision}</b>" }
  triggers_replace = [var.markup, var.revision]
}
resource "terraform_data" "user" { input = terraform_data.named[var.markup].id }
resource "terraform_data" "idle" {}
"""


@pytest.fixture(scope="module")
def browser():
    need_offline()
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def open_page(browser, folder):
    page = browser.new_page()
    faults, requests = [], []
    page.on("pageerror", lambda fault: faults.append(fault))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: requests.append(request.url))

    def open_():
        folder.write(folder.run("show", "-html", "plan").stdout, "plan.html")
        page.goto((folder.path / "plan.html").as_uri())
        return page

    yield open_
    page.close()
    assert faults == []
    assert len(requests) == 1


def plan_markup(folder):
    folder.environment["TF_VAR_markup"] = MARKUP
    folder.write(HOSTILE).run("apply", "-auto-approve")
    folder.run("plan", "-var=revision=2", "-out=plan")


def test_markup_stays_text_and_filters_work(folder, open_page):
    plan_markup(folder)
    page = open_page()
    assert page.title() == "Plan: 1 to add, 1 to change, 1 to destroy."
    assert page.locator("img, b").count() == 0
    assert page.locator(".address").first.inner_text().startswith('terraform_data.named["</script><img')
    assert MARKUP in page.locator(".diff").first.inner_text()
    assert page.locator(".node.replace, .node.update, .node.unchanged").count() == 3

    page.click("#filters .replace")
    page.click("#filters .unchanged")
    assert page.locator(".address").all_inner_texts() == ["terraform_data.user", "terraform_data.idle"]
    page.fill("#search", "KNOWN AFTER")
    assert page.locator(".address").all_inner_texts() == ["terraform_data.user"]
    page.fill("#search", "")
    page.click(".node.replace")
    assert page.locator(".badge").all_inner_texts() == ["replace"]


def test_five_thousand_blocks(folder, open_page):
    inputs = ["0", *(f"terraform_data.r{number // 4}.id" for number in range(1, 5000))]
    folder.write("".join(f'resource "terraform_data" "r{n}" {{ input = {text} }}\n' for n, text in enumerate(inputs)))
    folder.run("plan", "-out=plan")
    page = open_page()
    assert (page.locator(".node").count(), page.locator("details").count()) == (5000, 100)
    page.click("#more")
    assert page.locator("details").count() == 200
    page.fill("#search", "r4999")
    assert 'resource "terraform_data" "r4999"' in page.locator(".diff").inner_text()


def test_markdown_keeps_markup_inside_fences(folder):
    plan_markup(folder)
    tokens = MarkdownIt().parse(folder.run("show", "-markdown", "plan").stdout)
    assert {token.type for token in tokens if "<img" in token.content or "<b>" in token.content} == {"fence"}
    assert [token.info for token in tokens if token.type == "fence"] == ["text", "diff", "diff"]


def test_markdown_fits_a_comment_and_keeps_what_is_destroyed(folder):
    folder.write('resource "terraform_data" "z" { input = "z" }').run("apply", "-auto-approve")
    folder.write('resource "terraform_data" "a" {\n count = 900\n input = "é ${count.index}"\n}').run(
        "plan", "-out=plan"
    )
    text = folder.run("show", "-markdown", "plan").stdout
    assert 50_000 < len(text.encode()) < 65_536
    assert "# terraform_data.z will be destroyed" in text
    assert f"Left out to fit in a comment: {900 - text.count('will be created')} diffs" in text
