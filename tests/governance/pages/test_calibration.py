from django.db import connection
from django.test.utils import CaptureQueriesContext

from governance.calibration import rates
from memory.models import Item

PAGE = "/admin/calibration"
DOWNLOADS = [f"{PAGE}/conversations.jsonl", f"{PAGE}/pairs.jsonl"]


def test_without_decisions_the_page_and_its_downloads_say_so(cast):
    assert "Nothing to measure yet" in cast.admin.browser.get(PAGE).text
    for address in DOWNLOADS:
        assert "to export yet" in cast.admin.browser.get(address, follow=True).text


def test_a_rate_is_drawn_and_written_beside_its_bases(cast, configure):
    configure(calibration={"update_bases": True, "min_decisions": 3})
    cast.admin.decides("reject", *(cast.author.says(f"Kiln {n} is hot.") for n in range(3)))
    Item.objects.update(is_sampled=True)
    rates.calibrate()

    page = cast.admin.browser.get(PAGE).text
    assert "<strong>0.20</strong> (0.01 to 0.60)" in page
    assert '<line class="span" x1="0.63%" x2="60.24%"' in page
    assert "Configured base 0.90, <strong>now 0.88</strong>" in page
    assert "configured too high" in page
    assert "Correction 0.90 → 0.88" in page


def test_a_reviewer_is_refused(cast):
    browser = cast.reviewer("operations").browser
    assert {browser.get(address).status_code for address in (PAGE, *DOWNLOADS)} == {403}
    assert PAGE not in browser.get("/admin/audit").text


def test_the_query_count_does_not_grow_with_rows(cast):
    browser, counts = cast.admin.browser, []
    for rows in (range(5), range(5, 50)):
        texts = [f"Kiln {n} is hot." for n in rows]
        cast.admin.decides("approve", *(cast.author.says(text, turn_text=text) for text in texts))
        with CaptureQueriesContext(connection) as queries:
            assert f"{rows.stop} of {rows.stop} approved" in browser.get(PAGE).text
            assert browser.get(DOWNLOADS[0]).text.count("\n") == rows.stop
        counts.append(len(queries))
    assert counts[0] == counts[1]
