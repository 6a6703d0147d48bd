from state.backends.remote import ShelfLog, Sidecar


def test_a_journal_line_that_was_emptied_is_read_as_torn(tmp_path):
    """Were it taken for one that has been deleted, reading would start again for ever."""
    shelf = Sidecar(None, str(tmp_path), print)
    log = ShelfLog(shelf)
    log.append(b"first", supersedes=True)
    log.append(b"second", supersedes=False)
    (tmp_path / shelf.names()[-1]).write_bytes(b"")
    assert shelf.get(shelf.names()[-1]) == b""
    assert log.read() == [b"first", b""]
