"""Checks each request, so that another website cannot use the app through the user's browser."""

from collections.abc import Awaitable, Callable
from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi import Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict

MAX_BODY = 4096
LOOPBACK = ("localhost", "127.0.0.1", "::1")
ALL_INTERFACES = ("0.0.0.0", "::")
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; form-action 'self'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
STATIC_PAGE = {
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none';"
    " style-src 'unsafe-inline'"
}
"""The headers of a page that holds its own style, and has no script."""

Next = Callable[[Request], Awaitable[Response]]


class RequestBody(BaseModel):
    """The base class for a request's JSON body. Unknown fields are rejected."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, str_max_length=1000)


def request_guard(host: str) -> Callable[[Request, Next], Awaitable[Response]]:
    async def check(request: Request, call_next: Next) -> Response:
        host_header = request.headers.get("host", "")
        length = request.headers.get("content-length", "0")
        if not _is_allowed_host(host_header, host):
            return _refuse(403, "that Host is not this server; use the address that it printed")
        if request.headers.get("origin", f"http://{host_header}") != f"http://{host_header}":
            return _refuse(403, "requests from another Origin are refused")
        if "transfer-encoding" in request.headers or int(length) > MAX_BODY:
            return _refuse(413, f"a request must state its length, of at most {MAX_BODY} bytes")
        response = await call_next(request)
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    return check


def _is_allowed_host(host_header: str, host: str) -> bool:
    try:
        name = urlsplit(f"//{host_header}").hostname or ""
        # Guards against DNS rebinding: an attacker can point their own domain name at this server,
        # so only known names and plain IP addresses are accepted.
        return name in (*LOOPBACK, host.lower()) or (
            host in ALL_INTERFACES and bool(ip_address(name))
        )
    except ValueError:
        return False


def _refuse(status: int, reason: str) -> Response:
    return JSONResponse({"detail": reason}, status)
