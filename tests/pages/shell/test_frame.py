from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager

from cuckoo_triage.language import current_language


def test_a_page_that_needs_a_cohort_says_so_and_links_to_it(open_page):
    page = open_page("train")
    assert page.info[0].value == "Load a cohort first."
    assert [link.proto.label for link in page.get("page_link")] == ["Go to Cohort"]


def test_the_language_switch_changes_the_workspace_and_nothing_outside_it(open_page, work):
    page = open_page("train")
    page.sidebar.segmented_control[0].set_value("zh_CN").run()
    assert work.language == "zh_CN"
    assert current_language() == "en"


def test_expired_work_takes_the_page_s_own_state_with_it(open_page, work):
    page = open_page("train")
    page.session_state["typed"] = "58.2"
    assert "typed" in page.run().session_state
    work.clear()
    assert "typed" not in page.run().session_state


def test_clearing_drops_streamlit_s_own_copies_of_uploads(open_page, work, monkeypatch):
    dropped = []
    monkeypatch.setattr(MemoryUploadedFileManager, "remove_session_files", lambda _self, name: dropped.append(name))
    page = open_page("train")
    assert not dropped
    work.clear()
    page.run()
    assert len(dropped) == 1


def test_a_new_widget_is_sent_its_value_until_a_busy_browser_has_caught_up(open_page, monkeypatch):
    """Otherwise the browser shows it empty, and its next request brings that back as the user's choice."""
    monkeypatch.setattr("pages.shell.session.CATCHING_UP", 600)
    page = open_page("cohort")
    assert page.run().sidebar.get("button_group")[0].proto.set_value
    monkeypatch.setattr("pages.shell.session.CATCHING_UP", 0)
    assert not page.run().sidebar.get("button_group")[0].proto.set_value
