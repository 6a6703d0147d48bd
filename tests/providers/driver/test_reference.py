from providers.driver.reference import pages
from tests.support.tools import ROOT


def test_the_reference_pages_are_current():
    """If this fails, run `python -m providers.driver.reference docs/reference`."""
    assert {path.name: path.read_text("utf-8") for path in (ROOT / "docs" / "reference").iterdir()} == pages()


def test_a_page_says_what_a_change_does():
    page = pages()["scaleway_k8s_pool.md"]
    assert "| `node_type` | string | required | replaces |" in page
    assert "| `size` | number | required | in place |" in page
    assert "| `wait_for_pool_ready` | bool | optional | state only |" in page
