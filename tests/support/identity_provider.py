"""An OpenID Connect provider on loopback, which checks the client's secret, redirect address and PKCE proof."""

import base64
import hashlib
import json
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import ec

CLIENT_ID, CLIENT_SECRET = "corpmem", "a-secret-for-tests"


class IdentityProvider(HTTPServer):
    """Signs in whoever `claims` describes. `id_token_claims` are laid over the ID token's; None sends none."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.issuer = f"http://127.0.0.1:{self.server_port}"
        self.key = ec.generate_private_key(ec.SECP256R1())
        self.claims, self.id_token_claims, self.grants, self.access_tokens = {}, {}, {}, set()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, url = self.server, urlsplit(self.path)
        if url.path == "/.well-known/openid-configuration":
            routes = {f"{name}_endpoint": name for name in ("authorization", "token", "userinfo")}
            addresses = {
                key: f"{provider.issuer}/{path}" for key, path in (routes | {"jwks_uri": "keys"}).items()
            }
            self._answer(200, {"issuer": provider.issuer, **addresses})
        elif url.path == "/keys":
            key = jwt.algorithms.ECAlgorithm.to_jwk(provider.key.public_key(), as_dict=True)
            self._answer(200, {"keys": [key | {"kid": "1", "alg": "ES256"}]})
        elif url.path == "/authorization":
            asked, code = dict(parse_qsl(url.query)), secrets.token_hex()
            provider.grants[code] = asked
            self._answer(
                302, {}, f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"
            )
        elif self.headers.get("Authorization", "").removeprefix("Bearer ") in provider.access_tokens:
            self._answer(200, provider.claims)
        else:
            self._answer(404, {})

    def do_POST(self):
        provider = self.server
        sent = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        asked = provider.grants.pop(sent["code"], {})
        proof = base64.urlsafe_b64encode(hashlib.sha256(sent["code_verifier"].encode()).digest()).rstrip(b"=")
        expected = (CLIENT_ID, CLIENT_SECRET, asked.get("redirect_uri"), asked.get("code_challenge"))
        if (sent["client_id"], sent["client_secret"], sent["redirect_uri"], proof.decode()) != expected:
            self._answer(400, {"error": "invalid_grant"})
            return
        tokens = {"access_token": secrets.token_hex(), "token_type": "Bearer"}
        provider.access_tokens.add(tokens["access_token"])
        if provider.id_token_claims is not None:
            claims = {
                "iss": provider.issuer,
                "aud": CLIENT_ID,
                "exp": time.time() + 60,
                "sub": provider.claims["sub"],
            }
            tokens["id_token"] = jwt.encode(
                claims | provider.id_token_claims, provider.key, "ES256", {"kid": "1"}
            )
        self._answer(200, tokens)

    def _answer(self, status, body, location=None):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        if location:
            self.send_header("Location", location)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass
