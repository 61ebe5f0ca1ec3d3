"""kill -9, through the code of `python -m benchmarks.kills`."""

from benchmarks.kills import audit, survive
from bot.message import Message
from bot.store import learned, origins
from bot.store.connection import connect, prepare
from bot.store.origins import Origin
from bot.store.transaction import Transaction


async def test_kills_lose_nothing_and_repeat_nothing(tmp_path):
    outcome = await survive(kills=3, seed=1, folder=tmp_path)
    assert outcome.problems == []
    assert outcome.messages > 4000


def test_the_audit_notices_stale_text_and_wrong_counts():
    db = connect(None, "")
    prepare(db, None)
    tx = Transaction(db, 1, create=True)
    learned.add(tx, [Message("", 7)], [origins.number(tx, Origin(2))], ["old\ntext"])
    assert audit(tx, {7: "old text"}) == []
    assert "should be 'new text'" in audit(tx, {7: "new text"})[0]
    db.execute("UPDATE origins SET words = 3")
    assert "counts (1, 3)" in audit(tx, {7: "old text"})[0]
    db.close()
