import pytest

from detector.suggestions import mining
from foundation.config.schema import EmbedderChoice, EntitySeed
from foundation.providers.embedders import embedder_for

ENTITIES = [
    EntitySeed(id="m.churn", canonical="churn", blocked_terms=["code churn"]),
    EntitySeed(id="m.mrr", canonical="MRR"),
    EntitySeed(id="doc.po", canonical="bill of materials"),
    EntitySeed(id="doc.invoice", canonical="invoice"),
    EntitySeed(id="system.k8s", canonical="Kubernetes"),
    EntitySeed(id="role.doctor", canonical="doctor"),
]


def proposed(*texts):
    embed = embedder_for(EmbedderChoice(provider="local", model=None, base_url=None)).embed
    found = mining.propose(dict(enumerate(texts)), ENTITIES, embed)
    return [(*each.forms, each.reason, each.entity_id) for each in found]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["Jobs run on Kuberentes."], ("Kuberentes", "spelling", "system.k8s")),
        (["Invoices go out by post."], ("invoices", "spelling", "doc.invoice")),
        (["Purchasing owns the BOM."], ("BOM", "acronym", "doc.po")),
        (
            ["Trials are not in the monthly recurring revenue.", "Monthly recurring revenue is net."],
            ("monthly recurring revenue", "acronym", "m.mrr"),
        ),
        (["A physician is on site.", "Ask the physician."], ("physician", "synonym", "role.doctor")),
        (
            ["Leads live in Blue Heron.", "We pay for Blue Heron yearly.", "Blue Heron is slow."],
            ("Blue Heron", "name", None),
        ),
        (
            ["A gift card is final.", "Gift cards are taxed.", "We sell the gift card.", "No gift cards."],
            ("gift card", "gift cards", "term", None),
        ),
    ],
)
def test_what_is_suggested(texts, expected):
    assert proposed(*texts) == [expected]


@pytest.mark.parametrize(
    "texts",
    [
        ["Leads live in Heron.", "Heron is slow, and Heron is dear."],
        ["It closes on Friday at 5 UTC."] * 4,
        ["The code churn is high."] * 4,
        ["They were invoiced."] * 4,
        ["Backups must run regularly.", "Managers review reports."],
        ["Die Rechnung wird von der Buchhaltung geprüft."] * 4,
        [],
    ],
)
def test_what_is_not(texts):
    assert proposed(*texts) == []
