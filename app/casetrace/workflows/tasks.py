"""What each kind of job does. A worker runs this module as the job's child process."""

import sys

from casetrace.core.logs import configure_logs
from casetrace.core.settings import Settings
from casetrace.imports.importing import import_file
from casetrace.jobs.child import Task, perform
from casetrace.matchers.training import train_matcher
from casetrace.workflows.purging import purge
from casetrace.workflows.run_training import train

TASKS: dict[str, Task] = {
    "run": train,
    "matcher": train_matcher,
    "import": import_file,
    "purge": purge,
}

if __name__ == "__main__":
    configure_logs(Settings(), run_id=sys.argv[1])
    perform(TASKS, job_id=sys.argv[1], attempt_number=int(sys.argv[2]))
