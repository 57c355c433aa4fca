"""A worker whose run kills it with SIGKILL on reaching the stage named in KILL_AT_STAGE.

With arguments, this is that worker's child.
"""

import os
import signal
import sys

from sqlalchemy import event

from casetrace.core.settings import Settings
from casetrace.jobs.attempt import Attempt


def work():
    from casetrace.db.migration import open_migrated
    from casetrace.jobs.launcher import Launcher
    from casetrace.jobs.queue import Queue
    from casetrace.jobs.worker import Worker
    from casetrace.runs import tables  # noqa: F401  (defines the kind "run")

    settings = Settings()
    database = open_migrated(settings)
    with Worker(settings, database, Queue(settings, database), Launcher(__spec__.name)).running():
        signal.pause()


def train():
    from casetrace.jobs.child import perform
    from casetrace.workflows.tasks import TASKS, preload

    fatal_stage, update = os.environ["KILL_AT_STAGE"], Attempt.update

    def kill_worker(_session):
        print(f"Child {os.getpid()} kills its worker.", flush=True)
        os.kill(os.getppid(), signal.SIGKILL)
        signal.pause()  # until it notices that it is an orphan

    def update_and_kill(attempt, session, **values):
        update(attempt, session, **values)
        if values.get("stage") == fatal_stage:
            # At `done`, the whole result has been written but not committed.
            moment = "before_commit" if fatal_stage == "done" else "after_commit"
            event.listen(session, moment, kill_worker)

    Attempt.update = update_and_kill
    perform(TASKS, preload)


if __name__ == "__main__":
    train() if sys.argv[1:] else work()
