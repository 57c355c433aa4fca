"""Random work on one corpus. CASETRACE_TEST_SEEDS=50 tries more seeds than CI has time for."""

import os
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.incidents import Desk, ids, replay, report

SEEDS = range(int(os.environ.get("CASETRACE_TEST_SEEDS", 1)))
INCIDENTS = "abcxy"


class Analyst:
    """Acts on what it last read, which other analysts may have changed since."""

    def __init__(self, desk, api, seed):
        self.desk, self.api, self.chance = desk, api, random.Random(seed)
        self.runs = [desk.first_run]

    def act(self):
        """Returns the action and its answer."""
        actions = [self.post] * 3 + [self.edit, self.repost, self.delete, self.rename, self.merge]
        actions += [self.split, self.move, self.move, self.undo, self.undo] + [self.comment] * 3
        actions += [self.know]
        action = self.chance.choice([*actions, self.retrain, self.retrain, self.roll_back])
        self.homes = self.desk.homes()
        response = action()
        assert response.status_code < 300 or response.status_code in (404, 409, 422), response.text
        return action, response

    def post(self):
        incident = self.chance.choice(INCIDENTS)
        return self._add(*(report(f"{incident}{self.chance.randrange(30)}") for _ in range(3)))

    def edit(self):
        return self._add(report(self._document(), like=self.chance.choice(INCIDENTS)))

    def repost(self):
        echo = f"r{self.chance.randrange(8)}"
        return self._add({"id": echo, "text": "转发微博", "repost_of": self._document()})

    def comment(self):
        """It may take a report's place, or answer one that is yet to come."""
        comment = self.chance.choice([self._document(), *ids("k", 4)])
        parent = self.chance.choice([self._document(), self._document(), "a20", "k0"])
        return self._add({"id": comment, "text": "支持死刑！", "comment_of": parent})

    def delete(self):
        return self.api.delete(f"{self.desk.path}/documents/{self._document()}")

    def rename(self):
        return self.api.patch(f"/v1/cases/{self._case()}", json={"name": self._document()})

    def merge(self):
        return self.api.post(f"/v1/cases/{self._case()}/merge", json={"case_ids": [self._case()]})

    def split(self):
        body = {"document_ids": [self._document() for _ in range(3)]}
        if self.chance.random() < 0.5:
            source = self._case()
            part = self.desk.members(source)[:2]
            body = {"document_ids": part, "from_case_id": source, "pin_rest": True}
        return self.api.post(f"{self.desk.path}/cases", json=body)

    def move(self):
        case_id = self.chance.choice([None, self._case(), self._case()])
        body = {"document_ids": [self._document(), self._document()], "case_id": case_id}
        return self.api.post(f"{self.desk.path}/moves", json=body)

    def know(self):
        words = report(f"{self.chance.choice(INCIDENTS)}0")["text"].split()[1:-1]
        first, second, third = self.chance.sample(words, 3)
        body = {"name": first, "keywords": [first, second], "exclude": [third]}
        return self.api.post(f"{self.desk.path}/cases", json=body)

    def undo(self):
        correction = self.chance.choice(self.desk.corrections() or [{"id": "none"}])
        return self.api.delete(f"/v1/corrections/{correction['id']}")

    def retrain(self):
        """A run that splits and joins incidents, misses some documents and leaves some alone."""
        groups = [[] for _ in range(8)]
        choices = {}
        for each in self.homes:
            usual = choices.setdefault(each[0], self.chance.choices(groups[:6], k=2))
            self.chance.choices([*usual, *groups[6:]], [12, 4, 1, 2])[0].append(each)
        since = self.chance.choice([None, None, "2025-03-04T00:00:00Z"])
        if since:
            inside = self.desk.documents(since=since)
            groups = [[each for each in group if each in inside] for group in groups]
        self.runs.append(self.desk.forge_run(*groups[:6], alone=groups[6], since=since))
        return self.api.post(f"{self.runs[-1]}/activate")

    def roll_back(self):
        return self.api.post(f"{self.chance.choice(self.runs)}/activate")

    def _add(self, *documents):
        return self.api.post(f"{self.desk.path}/documents", json={"documents": documents})

    def _document(self):
        return self.chance.choice(list(self.homes))

    def _case(self):
        return self.chance.choice(list(filter(None, self.homes.values())) or ["none"])


@pytest.mark.parametrize("seed", SEEDS)
def test_cases_add_up_after_every_step_and_no_run_moves_a_pin(desk, seed):
    analyst = Analyst(desk, desk.api, seed)
    desk.watch(on=["report", "new_case", "spike", "stage"])
    for _ in range(30):
        before = desk.documents()
        action, response = analyst.act()
        after = desk.documents()
        desk.check()
        if response.status_code >= 400:
            assert after == before
        if action in (analyst.retrain, analyst.roll_back):
            pinned = [key for key, each in before.items() if each["assignment"] == "pinned"]
            assert [after[key] for key in pinned] == [before[key] for key in pinned]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_poller_misses_nothing_while_two_servers_write(shared_site, api, seed):
    other = shared_site.serve("--no-worker")
    desk = Desk.with_cases(shared_site, api, ids("a", 8), ids("b", 6), ids("c", 4))
    analysts = [Analyst(desk, each, f"{seed}-{n}") for n, each in enumerate([api, other.api] * 2)]
    polled, page = [], {"next_cursor": "", "has_more": True}
    with ThreadPoolExecutor() as pool:
        work = [pool.submit(lambda a: [a.act() for _ in range(10)], each) for each in analysts]
        is_over = False
        while not is_over or page["has_more"]:
            is_over = all(each.done() for each in work)
            page = api.read(f"{desk.path}/changes", cursor=page["next_cursor"], wait=0.1)
            polled += page["items"]
    assert all(each.result() for each in work)
    assert replay(polled)[0] == desk.check()

    probes = {"documents": [report(f"{incident}99") for incident in INCIDENTS]}
    answers = [each.post(f"{desk.path}/assign", json=probes).json() for each in (api, other.api)]
    assert answers[0] == answers[1]
    other.stop()
