import logging

from cuckoo_triage.execution.faults import keep_values_out_of_logs


def test_a_logged_exception_keeps_its_place_and_kind_but_not_its_message(caplog):
    factory, cell = logging.getLogRecordFactory(), "glucose " + str(7.31)
    keep_values_out_of_logs()
    try:
        float(cell)
    except ValueError as error:
        logging.getLogger("any").exception("It failed: %s", error)
        logging.getLogger("any").error(error)
    finally:
        logging.setLogRecordFactory(factory)
    assert "float(cell)" in caplog.text and "ValueError" in caplog.text
    assert cell not in caplog.text
