import asyncio

from casetrace.web import read_limiter


async def entered_while_none_ends(requests, expected):
    """Sends the requests in order, and gives the numbers of those that got in."""
    entered, enough = [], asyncio.Event()

    async def stuck(scope, _receive, _send):
        entered.append(scope["number"])
        if len(entered) == expected:
            enough.set()
        await asyncio.Event().wait()

    app = read_limiter.ReadLimiter(stuck)
    scopes = [
        {"number": number, "method": method, "path": path, "query_string": query}
        for number, (method, path, query) in enumerate(requests)
    ]
    tasks = [asyncio.create_task(app(scope, None, None)) for scope in scopes]
    await asyncio.wait_for(enough.wait(), 60)
    for task in tasks:
        task.cancel()
    return entered


READ = ("GET", "/v1/corpora", b"")


def test_slow_reads_let_the_others_in_by_their_order():
    assert asyncio.run(entered_while_none_ends([READ] * 15, 15)) == list(range(15))


def test_posts_health_checks_and_long_polls_pass_the_waiting_reads(monkeypatch):
    monkeypatch.setattr(read_limiter, "_AT_ONCE", 1)
    monkeypatch.setattr(read_limiter, "_LONGEST_TURN_SECONDS", 600)
    others = [("POST", "/v1/corpora", b""), ("GET", "/healthz", b""), ("GET", "/v1/x", b"wait=5")]
    assert asyncio.run(entered_while_none_ends([READ, READ, *others], 4)) == [0, 2, 3, 4]
