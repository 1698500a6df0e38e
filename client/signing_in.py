"""Gets a token through the browser, so that nobody has to copy one."""

import os
import sys
import threading
import time
import webbrowser

from client import connection
from client.console import say
from client.errors import ClientError, Unreachable
from client.server import Server


def sign_in(url: str, machine: str, *, open_browser: bool) -> str:
    server = Server(url)
    fields = ("device_code", "user_code", "verification_path", "expires_in", "interval")
    started = server.call("POST", "/api/client/connect", {"machine": machine}, expect=fields).body
    link = f"{url}/{started['verification_path'].lstrip('/')}"
    say(f"Open this link, and confirm if it shows the code {started['user_code']}:\n\n  {link}\n")
    if open_browser and _has_browser():
        # Some browsers return only when they are closed.
        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
    asking = {"device_code": started["device_code"]}
    deadline = time.monotonic() + started["expires_in"]
    while time.monotonic() < deadline:
        time.sleep(started["interval"])
        try:
            token = server.call("POST", "/api/client/token", asking, expect=("token",)).body["token"]
        except Unreachable:
            continue
        if connection.is_token(token):
            return str(token)
    raise ClientError("Nobody confirmed the code in time. Run `connect` again.")


def _has_browser() -> bool:
    """Without a display, `webbrowser` would start a text browser over our own output."""
    return sys.platform in ("win32", "darwin") or any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))
    )
