from drone_nav.io.journal import JournalWriter, read_journal

RECORDS = [{"id": "caf\xe9\n\u2028"}, {"id": "b", "values": [1.5, None]}]


def read_records(path):
    return [record for _, record in read_journal(path)]


def test_journal_cut_at_any_byte_keeps_its_complete_records_and_accepts_more(tmp_path):
    writer = JournalWriter(path := tmp_path / "journal")
    for record in RECORDS:
        writer.append(record)
    content = path.read_bytes()
    for size in range(len(content) + 1):
        path.write_bytes(content[:size])
        expected = RECORDS[: content[:size].count(b"\n")]
        assert read_records(path) == expected
        JournalWriter(path).append("next")
        assert read_records(path) == [*expected, "next"]


def test_absent_journal_is_empty_and_is_not_created(tmp_path):
    JournalWriter(path := tmp_path / "journal")
    assert read_records(path) == [] and not path.exists()
