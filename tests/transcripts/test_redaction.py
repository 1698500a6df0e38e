import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.transcripts.builders import made_up
from transcripts import clean, redact

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=300)

URL_SAFE = string.ascii_letters + string.digits + "-_"
TOKENS = [
    "cmem_" + made_up(43, URL_SAFE),
    "sk-ant-api03-" + made_up(95, URL_SAFE),
    "sk-proj-" + made_up(64, URL_SAFE),
    "sk-" + made_up(48),
    "pa-" + made_up(43),
    "ghp_" + made_up(36),
    "github_pat_" + made_up(22) + "_" + made_up(59),
    "glpat-" + made_up(20),
    "xoxb-" + made_up(12, string.digits) + "-" + made_up(24),
    "AKIA" + made_up(16, string.ascii_uppercase + "234567"),
    "AIza" + made_up(35, URL_SAFE),
    "sk_live_" + made_up(24),
    "hf_" + made_up(34),
    "npm_" + made_up(36),
    "SG." + made_up(22) + "." + made_up(43),
    "eyJ" + made_up(30) + ".eyJ" + made_up(60) + "." + made_up(43, URL_SAFE),
]
KEY_BEGIN, KEY_END = (f"-----{edge} RSA PRIVATE KEY-----" for edge in ("BEGIN", "END"))
PASSWORD = "k9" + made_up(10)


@pytest.mark.parametrize("token", TOKENS, ids=lambda token: token[:6])
@pytest.mark.parametrize(
    "frame", ["{}", "use {} here.", "鍵は{}です", '"{}"', "a\\n{}", "KEY={}\nB=2", "({})"]
)
def test_a_token_is_masked_wherever_it_stands(token, frame):
    assert redact(frame.format(token)) == frame.format("[REDACTED]")


@pytest.mark.parametrize(
    "frame",
    [
        "postgres://etl:{}@db.example:5432/lanes",
        "redis://:{}@cache/0 is ours",
        "接続はmysql://root:{}@dbです",
        "Authorization: Bearer {}",
        'curl -H "authorization: Basic {}" x',
        "password={}",
        "host=db password={} user=etl",
        "Server=db;Pwd={};Database=lanes",
        "https://x.example/?user=a&password={}&page=2",
        "export DB_PASSWORD='{}'",
        "DB_PASS={}",
        '{{"password": "{}", "port": 1}}',
        '{{\\"password\\": \\"{}\\"}}',
        "**Password:** {}",
        "The password is {}.",
        "No, the password for the staging db is {}, as before",
        "I changed the password to {}",
        "パスワードは{}です",
        "psql --password {} -h db",
        "curl -u etl:{} x",
        "mysql -u root -p{} lanes",
        "api_key: {}",
        "my API key is {}",
        "client_secret = {}",
        "aws_secret_access_key={}",
        "X-Auth-Token: {}",
    ],
)
def test_a_secret_is_masked_where_its_place_gives_it_away(frame):
    assert redact(frame.format(PASSWORD)) == frame.format("[REDACTED]")


@pytest.mark.parametrize(
    ("frame", "password"),
    [
        ("postgres://etl:{}@db/lanes", "p@ss#w!"),
        ("postgres://etl:{}@db/lanes", "a/b+c"),
        ("the password is {}.", "marzipan"),
        ('the password is "{}"', "blue horse moon"),
        ("password={}", "marzipan"),
        ("password={}", made_up(700)),
        ("password: {}", "grün!Käse"),
    ],
    ids=lambda value: value[:20],
)
def test_an_unusual_password_is_masked_whole(frame, password):
    assert redact(frame.format(password)) == frame.format("[REDACTED]")


@pytest.mark.parametrize("newline", ["\n", "\\n"])
@pytest.mark.parametrize("end", [[KEY_END], []])
def test_a_private_key_is_masked_even_without_its_end(newline, end):
    key = newline.join([KEY_BEGIN, made_up(64), made_up(40), *end])
    assert redact(f"Here: {key}\nIt is the old one.") == "Here: [REDACTED]\nIt is the old one."


@pytest.mark.parametrize(
    "text",
    [
        "The password is rotated every 90 days.",
        "The password is required, and the token is valid for 24 hours.",
        "The password is in the vault. Our secret is consistency.",
        "The password is case-sensitive; the password is 12 characters long.",
        "Password reset goes through Okta; the API key is per-environment.",
        "Authorization: managers approve refunds. We use Bearer authentication.",
        "max_tokens=4096, token: string, password: str, password=None",
        'password = os.environ["DB_PASSWORD"]',
        "connect(password=password, token=settings.API_TOKEN)",
        "password=$DB_PASSWORD or password=<yours> or postgres://etl:${PASSWORD}@db",
        'getpass("Password: ") then print("ok")',
        "PWD=/home/ana/lanes2",
        "task-queue-for-the-nightly-2024-refresh and sk-learn-compatible-estimators",
        "commit " + made_up(40, "0123456789abcdef"),
        "id 3f2b8c1e-9d47-4a65-b0e3-71c5d8a9f604, the primary key is order_id_2",
        "/srv/app/secrets/token_store_v2.py:41",
        "http://localhost:8000/users/ana@example.com and ssh://git@git.example:22/a",
        "İstanbul: the token is JWT, パスワードは毎月変更します",
    ],
)
def test_prose_and_code_are_left_alone(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "piece",
    [
        "eyJ",
        "sk-",
        "-pa-",
        "password=",
        "password is ",
        "token:",
        "://a:",
        "bearer ",
        "curl -u ",
        KEY_BEGIN,
        "SG.",
    ],
)
def test_a_long_run_of_near_misses_ends(piece):
    # With a quadratic pattern this would take minutes.
    assert redact(piece * (100_000 // len(piece)) + "\n\n. end").endswith("end")


fragments = st.sampled_from(
    [
        *TOKENS[:8],
        *(
            "password",
            "token",
            "Bearer ",
            "Authorization: ",
            "the password for ",
            " is ",
            "[REDACTED]",
            PASSWORD,
        ),
        *(KEY_BEGIN, KEY_END, "x://u:", "curl -u a:", "\\n", "は"),
        *"=:@ \n\"'/.-&a1",
    ]
)


@seeded
@given(st.lists(fragments, max_size=12).map("".join))
def test_redacting_twice_changes_nothing_more(text):
    assert redact(redact(text)) == redact(text)


@seeded
@given(st.text(), st.sampled_from(TOKENS), st.text())
def test_no_surrounding_text_hides_a_token(before, token, after):
    assert token[-12:] not in redact(f"{before} {token} {after}")


def test_clean_drops_only_what_cannot_be_stored():
    assert clean("a\0b\udc3a \ud83d\ude9a 👩‍👧\r\nc\rd\ud83d") == "ab 🚚 👩‍👧\nc\nd"


@seeded
@given(st.lists(st.sampled_from(["\0", "\r", "\n", "\ud83d", "\ude9a"]) | st.characters()).map("".join))
def test_cleaned_text_is_storable_and_stays_as_it_is(text):
    cleaned = clean(text)
    assert not {0, ord("\r")} & set(cleaned.encode())
    assert clean(cleaned) == cleaned
