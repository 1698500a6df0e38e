"""Handing a digest to a mail server or a webhook. Errors are in our own words: a webhook's address may be secret."""

import hmac
import json
import os
import smtplib
import ssl
import urllib.error
import urllib.request
from contextlib import closing, suppress
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from http.client import HTTPException, InvalidURL
from urllib.parse import urlsplit

from foundation.config.schema import Smtp
from foundation.errors import CorpmemError
from governance.digest.summary import Summary

PASSWORD_VARIABLE = "CORPMEM_SMTP_PASSWORD"
SECRET_VARIABLE = "CORPMEM_WEBHOOK_SECRET"
TIMEOUT_SECONDS = 20


class Unconfirmed(CorpmemError):
    """It left, but no answer came, so it may have arrived. After any other error it has not."""


def send_email(summary: Summary, smtp: Smtp) -> None:
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = smtp.sender, summary.recipient.email, summary.subject
    message["Date"], message["Auto-Submitted"] = formatdate(usegmt=True), "auto-generated"
    message["Message-ID"] = make_msgid(domain=urlsplit(summary.link).hostname)
    message.set_content(summary.text, cte="quoted-printable")
    try:
        with closing(_connect(smtp)) as server:
            _secure(server, smtp)
            _hand_over(server, message)
    except smtplib.SMTPAuthenticationError:
        raise CorpmemError(
            f"The mail server does not accept digest.smtp.username and {PASSWORD_VARIABLE}."
        ) from None
    except (smtplib.SMTPNotSupportedError, ssl.SSLError):
        raise CorpmemError(
            "The mail server does not offer the security or sign-in that digest.smtp asks for, or its "
            "certificate is not trusted."
        ) from None
    except smtplib.SMTPRecipientsRefused:
        raise CorpmemError("The mail server refuses the address of a digest's recipient.") from None
    except smtplib.SMTPResponseException as refusal:
        raise CorpmemError(f"The mail server answered {refusal.smtp_code} to the digest.") from None
    except OSError:
        raise CorpmemError("The mail server cannot be reached. Check digest.smtp in instance.yaml.") from None


def _connect(smtp: Smtp) -> smtplib.SMTP:
    if smtp.security == "tls":
        context = ssl.create_default_context()
        return smtplib.SMTP_SSL(smtp.host or "", smtp.port, timeout=TIMEOUT_SECONDS, context=context)
    return smtplib.SMTP(smtp.host or "", smtp.port, timeout=TIMEOUT_SECONDS)


def _secure(server: smtplib.SMTP, smtp: Smtp) -> None:
    if smtp.security == "starttls":
        server.starttls(context=ssl.create_default_context())
    server.ehlo_or_helo_if_needed()
    if smtp.username:
        if not (password := os.environ.get(PASSWORD_VARIABLE)):
            raise CorpmemError(f"digest.smtp has a username, but {PASSWORD_VARIABLE} is not set.")
        server.login(smtp.username, password)


def _hand_over(server: smtplib.SMTP, message: EmailMessage) -> None:
    try:
        server.send_message(message)
    except smtplib.SMTPServerDisconnected:
        raise Unconfirmed("The mail server did not confirm the digest.") from None
    with suppress(OSError):  # it has been accepted, however the farewell goes
        server.quit()


def post_to_webhook(summary: Summary, url: str) -> None:
    body = json.dumps(
        {
            "recipient": summary.recipient.email,
            "day": summary.day.isoformat(),
            "waiting": {
                each.name: {"count": each.count, "oldest": each.oldest and each.oldest.isoformat()}
                for each in summary.lists
            },
            "link": summary.link,
            "text": summary.text,
        }
    ).encode()
    headers = {"Content-Type": "application/json", "User-Agent": "corpmem"}
    if secret := os.environ.get(SECRET_VARIABLE, "").strip():
        headers["X-Corpmem-Signature"] = f"sha256={hmac.digest(secret.encode(), body, 'sha256').hex()}"
    opener = urllib.request.build_opener(_NoRedirects)
    try:
        opener.open(urllib.request.Request(url, body, headers), timeout=TIMEOUT_SECONDS).close()
    except urllib.error.HTTPError as refusal:
        refusal.close()
        raise CorpmemError(
            f"The digest's webhook answered {refusal.code}. Check digest.webhook_url."
        ) from None
    except (urllib.error.URLError, InvalidURL):
        raise CorpmemError("The digest's webhook cannot be reached. Check digest.webhook_url.") from None
    except (OSError, HTTPException):
        raise Unconfirmed("The webhook did not confirm the digest.") from None


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect would be followed by a GET without the digest, and its answer would pass for success."""

    def redirect_request(self, *_: object) -> None:
        return None
