"""/mcp is a Django view, not an app mounted beside Django, so that the same middleware and tokens guard it."""

from asgiref.sync import async_to_sync
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed, JsonResponse
from django.views.decorators.csrf import csrf_exempt

from foundation import config
from foundation.accounts import credentials
from memory import links
from memory.mcp.tools import TOOLS, Caller


@login_not_required
@csrf_exempt  # only a token counts here, never a cookie
def mcp(request: HttpRequest) -> HttpResponse:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    token = credentials.use_token(secret) if scheme.lower() == "bearer" else None
    if token is None:
        refusal = {"detail": "Send an API token as `Authorization: Bearer TOKEN`."}
        return JsonResponse(refusal, status=401, headers={"WWW-Authenticate": "Bearer"})
    if request.method != "POST":
        return HttpResponseNotAllowed(["POST"])

    from memory.mcp import server  # the SDK is slow to import, and only the web process needs it

    may_write = not token.is_read_only and not config.current().mcp.read_only
    tools = [tool for tool in TOOLS if may_write or not tool.writes]
    return async_to_sync(server.respond)(
        request, request.body, Caller(token.user, links.site(request)), tools
    )
