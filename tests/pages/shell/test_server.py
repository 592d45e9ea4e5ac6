"""The guards around Streamlit, tried on a stand-in for it."""

import asyncio
import io
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest
from starlette.applications import Starlette
from starlette.responses import HTMLResponse
from starlette.routing import Route, WebSocketRoute
from streamlit.runtime import Runtime
from streamlit.runtime.memory_session_storage import MemorySessionStorage
from streamlit.runtime.websocket_session_manager import WebsocketSessionManager

from pages.shell import server, session
from pages.shell.server import forget_closed_tabs


def ask(kind="http", scheme="http", body=b"", endpoint=None, **headers):
    """The first event that the guarded stand-in sends back."""

    async def page(request):
        return HTMLResponse("page")

    async def socket(connection):
        await connection.accept()

    routes = [Route("/", endpoint or page, methods=["POST"]), WebSocketRoute("/", socket)]
    named = [(name.replace("_", "-").encode(), value.encode()) for name, value in headers.items()]
    scope = {"type": kind, "scheme": scheme, "method": "POST", "path": "/", "query_string": b"", "headers": named}
    sent = []

    async def receive():
        return {"type": "http.request", "body": body} if kind == "http" else {"type": "websocket.connect"}

    async def send(event):
        sent.append(event)

    with ThreadPoolExecutor(1) as thread:  # after a browser test, Playwright's event loop runs in this one
        thread.submit(
            asyncio.run, Starlette(routes=routes, middleware=server.middleware())(scope, receive, send)
        ).result()
    return sent[0] | {name.decode(): value.decode() for name, value in sent[0].get("headers") or ()}


@pytest.mark.parametrize(("host", "status"), [("localhost:8501", 200), ("127.0.0.1:1", 200), ("ward.invalid", 400)])
def test_only_this_machine_s_names_are_served(host, status):
    assert ask(host=host)["status"] == status


def test_a_ward_proxy_s_name_is_served_once_declared_with_a_secure_cookie(monkeypatch):
    monkeypatch.setenv("CUCKOO_TRIAGE_HOST", "Ward.invalid")
    assert ask(scheme="https", host="ward.invalid")["set-cookie"].endswith("; Secure")


@pytest.mark.parametrize("origin", ["http://other.invalid", "http://localhost:9", "null", "http://["])
def test_another_origin_s_page_never_reaches_streamlit(origin):
    assert ask("websocket", "ws", host="localhost:8501", origin=origin)["type"] == "websocket.close"
    assert ask(host="localhost:8501", origin=origin)["status"] == 403


def test_our_own_page_does():
    assert ask("websocket", "ws", host="localhost:8501", origin="http://localhost:8501")["type"] == "websocket.accept"


def test_each_browser_gets_one_random_cookie_and_nothing_is_cached():
    first, second = ask(host="localhost"), ask(host="localhost")
    assert first["set-cookie"] != second["set-cookie"]
    assert "HttpOnly" in first["set-cookie"] and first["cache-control"] == "no-store"
    assert "set-cookie" not in ask(host="localhost", cookie=first["set-cookie"].split(";")[0])
    assert "set-cookie" in ask(host="localhost", cookie=f"{session.COOKIE}=short")


def test_a_large_upload_stays_in_memory():
    stores = []

    async def take(request):
        async with request.form() as form:
            stores.append(type(form["file"].file._file))
        return HTMLResponse("")

    body = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n' + bytes(3_000_000) + b"\r\n--x--"
    ask(body=body, endpoint=take, host="localhost", content_type="multipart/form-data; boundary=x")
    assert stores == [io.BytesIO]


def test_a_deferred_download_speaks_its_visitor_s_language(work):
    from cuckoo_triage.language import current_language

    async def download(request):
        spoken.append(await asyncio.to_thread(current_language))
        return HTMLResponse("")

    spoken, token = [], "a" * 43
    session.WORKSPACES.open(token).language = "zh_CN"
    for cookie in (token, "b" * 43):
        ask(endpoint=download, host="localhost", cookie=f"{session.COOKIE}={cookie}")
    assert spoken == ["zh_CN", "en"]


def test_what_a_closed_tab_held_is_released_without_another_visitor(monkeypatch):
    storage = MemorySessionStorage(ttl_seconds=0.01)
    tab = mock.Mock()
    storage.save(tab)
    released = weakref.ref(tab)
    del tab
    manager = WebsocketSessionManager(storage, mock.Mock(), mock.Mock(), None)
    monkeypatch.setattr(Runtime, "instance", lambda: mock.Mock(_session_mgr=manager))
    time.sleep(0.02)
    forget_closed_tabs()
    assert released() is None
