from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from foundation import config
from foundation.jobs.models import Charge, Job
from governance.actions import pairs, undo
from memory.actions import personal
from memory.models import AuditEntry
from tests.support.cast import flag, limit


def failed_job(error="The provider refused the key."):
    return Job.objects.create(name="check_item", status="failed", error=error, finished_at=timezone.now())


def statuses(*jobs):
    return [Job.objects.get(pk=job.pk).status for job in jobs]


def test_the_queue_is_counted_by_age_without_personal_items(cast):
    for days in (0, 3, 5, 40):
        limit(cast.author.says(f"Waiting for {days} days."), created_at=timezone.now() - timedelta(days=days))
    own = cast.author.says("Mine alone.")
    limit(own, created_at=timezone.now() - timedelta(days=400))
    personal.set_personal(actor=cast.author.user, item_id=own.pk, is_personal=True)

    page = cast.admin.browser.get("/admin")
    assert [count for _, count in page.context["queues"]] == [4, 0, 0, 0]
    assert list(page.context["waiting"].by_age.values()) == [1, 2, 0, 1]
    assert "The oldest arrived 1 mo ago" in page.text


def test_standing_decisions_are_counted_by_day(cast):
    a, b, c, d, e, f = (cast.author.says(f"Kiln {n} is hot.") for n in range(6))
    bulk = cast.admin.decides("approve", a, b, c)
    AuditEntry.objects.filter(pk=bulk.pk).update(created_at=timezone.now() - timedelta(days=2))
    undo.undo(actor=cast.admin.user, entry_id=cast.admin.decides("reject", d).pk)
    pair = flag("duplicate", e, f)
    pairs.resolve_pair(actor=cast.admin.user, kind="duplicate", pair_id=pair.pk, resolution="kept_a")

    page = cast.admin.browser.get("/admin")
    assert [bar.text for bar in page.context["decisions"].bars[-3:]] == ["3", "0", "1"]
    assert "1 today, 4 in 30 days" in page.text


@pytest.mark.parametrize(
    ("cap", "words"), [(4, "of $4.00 today"), (0, "of $0.00 today"), (None, "today, with no cap")]
)
def test_spend_is_shown_against_the_cap(cast, configure, cap, words):
    configure(hosted={"daily_cap_usd": cap})
    for days in (0, 1):
        Charge.objects.create(day=timezone.localdate() - timedelta(days=days), cost=1.5, is_settled=True)
    page = cast.admin.browser.get("/admin")
    assert f"$1.50 {words}, $3.00 in 30 days" in page.text
    assert page.context["spend"].bars[-1].height == (37.5 if cap else 100)


def test_holds_failures_and_a_broken_file_show_their_causes(cast, configure):
    path = configure()
    config.current()
    path.write_text("corporate_memory: {retention_dayz: 3}")
    Job.objects.create(name="check_item", waiting_for="A batch is with the provider.")
    failed_job("It answered <b>401</b>.")

    page = cast.admin.browser.get("/admin").text
    assert "retention_dayz is no setting" in page
    assert "A batch is with the provider." in page
    assert "It answered &lt;b&gt;401&lt;/b&gt;." in page


def test_failed_jobs_are_retried_singly_or_all(cast):
    jobs, browser = [failed_job() for _ in range(3)], cast.admin.browser

    def retry(**form):
        return browser.post("/admin/jobs/retry", form, follow=True)

    assert [retry(job=odd).status_code for odd in ("", "0", "one")] == [400, 400, 400]
    assert "1 job queued again." in retry(job=jobs[1].pk).text
    assert "Nothing was left to retry." in retry(job=jobs[1].pk).text
    assert "Nothing was left to retry." in retry(job=10**30).text
    assert statuses(*jobs) == ["failed", "queued", "failed"]
    assert "2 jobs queued again." in retry().text
    assert statuses(*jobs) == ["queued"] * 3


def test_only_admins_are_led_to_it(cast):
    job, reviewer = failed_job(), cast.reviewer("operations").browser
    for link in ('href="/admin"', 'href="/admin#failed-jobs"'):
        assert link in cast.admin.browser.get("/review").text
        assert link not in reviewer.get("/review").text
    assert 'href="/admin/audit"' in reviewer.get("/review").text
    assert reviewer.get("/admin").status_code == reviewer.post("/admin/jobs/retry").status_code == 403
    assert statuses(job) == ["failed"]


def test_the_query_count_does_not_grow_with_rows(cast):
    browser, counts = cast.admin.browser, []
    for rows in (range(5), range(5, 50)):
        for n in rows:
            cast.author.says(f"Kiln {n} is hot.")
            failed_job(f"Cause {n}.")
            Job.objects.create(name="check_item", waiting_for=f"Hold {n}.")
        browser.get("/admin")
        with CaptureQueriesContext(connection) as queries:
            assert browser.get("/admin").text.count('name="job"') == rows.stop
        counts.append(len(queries))
    assert counts[0] == counts[1]
