"""Streamlit's own words are English and have no setting, so a style sheet lays the reader's over them."""

import streamlit as st

from cuckoo_triage.language import _, current_language, language_tag

DROPZONE = '[data-testid="stFileUploaderDropzone"]'


def translate_built_in_words() -> None:
    # Screen readers, and the choice between Chinese and Japanese forms of a character, go by this.
    mark = f"<script>document.documentElement.lang = '{language_tag()}'</script>"
    st.container(key="unseen-language").html(mark, unsafe_allow_javascript=True)
    if current_language() == "en":
        return
    words = {
        f'{DROPZONE} button[kind="secondary"] p': _("Upload"),
        '[data-testid="stFileUploaderDropzoneInstructions"] span': _("Or drop a file here"),
        '[data-testid="InputInstructions"] > span': _("Press Enter to apply"),
    }
    rules = (
        f'{place} {{font-size: 0}} {place}::after {{content: "{text}"; font-size: .875rem}}'
        for place, text in words.items()
    )
    st.html(f"<style>{' '.join(rules)}</style>")
