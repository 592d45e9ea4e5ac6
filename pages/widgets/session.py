"""Which workspace belongs to the browser that is asking."""

import secrets
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from core.language import ask_language_of, current_language
from core.study.execution import make_pool
from core.study.launch import spark_master
from core.study.workspace import Workspace
from core.study.workspaces import Workspaces

COOKIE = "cuckoo_triage"
WORKSPACES = Workspaces(make_pool(spark=spark_master()))
CONNECTED: ContextVar[str | None] = ContextVar("connected", default=None)  # the cookie, outside a page's own thread


def workspace() -> Workspace:
    """This browser's work. Asking for it counts as using it, which puts off its expiry."""
    return WORKSPACES.open(_token(), _browser_language())


def _visitor_language() -> str:
    """The language for a fragment, a dialog, a callback or a deferred download, which run outside `app.main`."""
    found = WORKSPACES.find(_token() if get_script_run_ctx(suppress_warning=True) else CONNECTED.get())
    return found.language if found else "en"


def bind(name: str, value: object, keep: Callable[[Any], None]) -> dict[str, Any]:
    """Arguments for a widget that shows a value of the workspace's, and so outlives a reload or a language switch."""
    key = f"{name}-{current_language()}"
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: keep(st.session_state[key])}


def _token() -> str:
    if COOKIE not in st.session_state:
        # A browser that refuses cookies still works, until it reloads.
        cookie = st.context.cookies.get(COOKIE)
        st.session_state[COOKIE] = cookie if isinstance(cookie, str) and len(cookie) >= 32 else secrets.token_urlsafe()
    return st.session_state[COOKIE]


def _browser_language() -> str:
    return "zh_CN" if (st.context.locale or "").lower().startswith("zh") else "en"


ask_language_of(_visitor_language)
