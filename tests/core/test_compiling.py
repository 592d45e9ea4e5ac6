from numba.core.caching import CacheImpl

from cuckoo_triage.compiling import compiler


def test_it_compiles_where_no_cache_can_be_kept(monkeypatch):
    monkeypatch.setattr(CacheImpl, "_locator_classes", [])

    @compiler()
    def doubled(number):
        return 2 * number

    assert doubled(21) == 42 and doubled.stats.cache_path is None
