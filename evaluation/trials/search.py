"""A set's items are approved, and a colleague who had no part in them asks its questions."""

from collections import defaultdict
from collections.abc import Sequence

from evaluation.scoring.search import Answer, Result
from evaluation.sets.rows import Query, Subject
from evaluation.trials import jobs, stocking
from foundation.accounts import people
from foundation.errors import CorpmemError
from governance.actions import verdicts
from memory import listing, search


def run(queries: Sequence[Query], subjects: Sequence[Subject], show: jobs.ShowProgress) -> list[Answer]:
    if long := next((query for query in queries if len(query.query) > search.MAX_QUERY), None):
        raise CorpmemError(f"The query of row {long.id!r} is longer than {search.MAX_QUERY:,} characters.")
    rows_of = defaultdict(set)
    for subject, item_ids in zip(subjects, stocking.add_items(subjects, show), strict=True):
        for item_id in item_ids:
            rows_of[item_id].add(subject.id)
    admin = people.add_user(email="admin@example.com", admin=True)
    verdicts.decide(actor=admin, action="approve", item_ids=list(rows_of))
    stocking.embed_without_judging(show)

    reader = people.add_user(email="reader@example.com")
    answers: list[Answer] = []
    for query in queries:
        show(f"Searching: {len(queries) - len(answers):,} to go")
        found = listing.find_items(reader, listing.Listing(search=query.query))
        results = [Result(frozenset(rows_of[item.pk]), item.content) for item in found.page.items]
        answers.append(Answer(query, results, found.relevance or "none"))
    return answers
