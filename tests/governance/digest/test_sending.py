import email
import email.policy
import hmac
import ipaddress
import json
import socket
import ssl
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from corpmem.celery import NIGHTLY_JOBS
from foundation import config
from foundation.accounts.models import User
from foundation.errors import ConfigError
from foundation.jobs import queue
from foundation.jobs.models import Job
from tests.support.cast import flag, limit, run_jobs

SITE = "https://memory.example.com"
pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")


def certificate_for_loopback(folder):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=tests")
    now, day = datetime.now(UTC), timedelta(days=1)
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    loopback = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    pem, path = serialization.Encoding.PEM, folder / "loopback.pem"
    path.write_bytes(
        draft.add_extension(loopback, critical=False).sign(key, hashes.SHA256()).public_bytes(pem)
        + key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return path


class Mailbox:
    def __init__(self):
        self.letters, self.refused = {}, set()

    async def handle_DATA(self, server, session, envelope):
        [recipient] = envelope.rcpt_tos
        if recipient in self.refused:
            return "552 Mailbox full"
        letter = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.letters.setdefault(recipient, []).append(letter)
        return "250 OK"


@pytest.fixture
def mailbox(request, configure, tmp_path, monkeypatch):
    """Behind a mail server that wants a password, and STARTTLS unless the test asks for TLS."""
    security, box = getattr(request, "param", "starttls"), Mailbox()
    certificate, context = certificate_for_loopback(tmp_path), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = Controller(
        box,
        hostname="127.0.0.1",
        port=port,
        server_hostname="localhost",
        authenticator=lambda *args: AuthResult(success=args[-1] == (b"memory", b"sesame"), handled=False),
        **(
            {"tls_context": context, "require_starttls": True, "auth_required": True}
            if security == "starttls"
            else {"ssl_context": context, "auth_require_tls": False}
        ),
    )
    server.start()
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    monkeypatch.setenv("CORPMEM_SMTP_PASSWORD", "sesame")
    smtp = {"host": "127.0.0.1", "port": port, "security": security, "username": "memory"}
    configure(
        public_url=SITE, digest={"channel": "email", "smtp": smtp | {"sender": "Memory <m@example.com>"}}
    )
    yield box
    server.stop()


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.received.append((self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
        if self.server.status:
            self.send_response(self.server.status)
            self.send_header("Location", "/moved")
            self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def webhook(configure, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Hook) as server:
        server.received, server.status = [], 204
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("CORPMEM_WEBHOOK_SECRET", "sesame")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        url = f"http://127.0.0.1:{server.server_port}/private-path"
        configure(public_url=SITE, digest={"channel": "webhook", "webhook_url": url})
        yield server
        server.shutdown()


@pytest.fixture
def waiting(cast):
    """Two rival items of finance, one of product, and a personal one."""
    old = cast.author.says("Zebra invoices go out on Mondays.", domain="finance")
    limit(old, created_at=datetime.now(UTC) - timedelta(days=3, hours=1))
    flag("contradiction", old, cast.colleague.says("Zebra invoices go out on Fridays.", domain="finance"))
    cast.author.says("Zebra is the name of the new plan.", domain="product")
    limit(cast.author.says("Zebra is my cat.", domain="finance"), personal_owner=cast.author.user)
    Job.objects.all().delete()


def night(times=1):
    """Returns the causes of the jobs that failed."""
    queue.retry_failed()
    for _ in range(times):
        queue.enqueue("digest")
    run_jobs(through_waits=True)
    return list(Job.objects.filter(status="failed").values_list("error", flat=True))


@pytest.mark.parametrize("mailbox", ["starttls", "tls"], indirect=True)
def test_each_decider_is_told_of_their_own_queue_without_its_words(cast, waiting, mailbox):
    reviewer = cast.reviewer("finance")
    assert "digest" in NIGHTLY_JOBS and night() == []
    assert mailbox.letters.keys() == {cast.admin.email, reviewer.email}
    [to_admin], [to_reviewer] = mailbox.letters[cast.admin.email], mailbox.letters[reviewer.email]
    assert to_admin["Subject"] == "Corporate Memory: 4 waiting for review"
    for words in ("Pending: 2, the oldest for 3 days", "Contradictions: 1", f"{SITE}/review"):
        assert words in to_reviewer.get_content()
    assert "Zebra" not in f"{to_admin}{to_reviewer}"


def test_one_digest_a_day_however_often_the_job_runs(waiting, webhook):
    assert night(times=2) == night() == []
    assert len(webhook.received) == 1
    User.objects.update(digest_sent_on=datetime.now(UTC).date() - timedelta(days=1))
    night()
    assert len(webhook.received) == 2


def test_nothing_is_sent_while_it_is_off_or_to_whom_nothing_waits_for(cast, waiting, webhook, configure):
    cast.reviewer("data")
    User.objects.filter(role="admin").update(is_active=False)
    assert night() == []
    User.objects.update(is_active=True)
    configure()
    assert night() == webhook.received == []


def test_the_webhook_gets_signed_counts(waiting, webhook):
    night()
    [(headers, body)] = webhook.received
    assert headers["X-Corpmem-Signature"] == f"sha256={hmac.new(b'sesame', body, 'sha256').hexdigest()}"
    counts = {name: each["count"] for name, each in json.loads(body)["waiting"].items()}
    assert counts == {"pending": 3, "contradictions": 1, "duplicates": 0, "due": 0}
    assert b"Zebra" not in body


def test_a_refused_letter_fails_its_own_job_and_can_be_sent_later(cast, waiting, mailbox):
    mailbox.refused = {cast.reviewer("finance").email}
    assert night() == ["The mail server answered 552 to the digest."]
    assert mailbox.letters.keys() == {cast.admin.email}
    mailbox.refused = set()
    assert night() == []
    assert [len(letters) for letters in mailbox.letters.values()] == [1, 1]


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("CORPMEM_SMTP_PASSWORD", "mistyped", "does not accept"),
        ("CORPMEM_SMTP_PASSWORD", "", "is not set"),
        ("SSL_CERT_FILE", "", "not trusted"),
    ],
)
def test_faults_of_the_mail_setup_name_their_cause(waiting, mailbox, monkeypatch, variable, value, cause):
    monkeypatch.setenv(variable, value)
    [error] = night()
    assert cause in error and not mailbox.letters


@pytest.mark.parametrize("status", [302, 500])
def test_a_webhook_that_refuses_is_a_failed_job_that_hides_its_address(waiting, webhook, caplog, status):
    webhook.status = status
    [error] = night()
    assert f"answered {status}" in error
    assert "private-path" not in error + caplog.text


def test_a_digest_that_may_have_arrived_is_a_failed_job_and_is_not_repeated(waiting, webhook):
    webhook.status = None
    [error] = night()
    assert "may have arrived" in error
    night()
    assert len(webhook.received) == 1


@pytest.mark.parametrize(
    ("digest", "cause"),
    [
        ({"channel": "email"}, "smtp.host"),
        ({"channel": "webhook"}, "webhook_url"),
        ({"channel": "webhook", "webhook_url": "https://hooks.example.com/1"}, "public_url"),
    ],
)
def test_bad_settings_are_named(configure, digest, cause):
    with pytest.raises(ConfigError, match=cause):
        config.load(configure(digest=digest))
