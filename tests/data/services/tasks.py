"""Celery tasks with pickled arguments. Run as a script, it sends some and waits for them."""

import copy
import os

from celery import Celery

app = Celery("tasks", broker=os.environ["BROKER"], backend=os.environ["BROKER"])
app.conf.update(task_serializer="pickle", accept_content=["pickle", "json"])


@app.task(name="tasks.score")
def score(rows):
    return len([copy.deepcopy(rows) for _ in range(3)])


if __name__ == "__main__":
    rows = [[str(number)] for number in range(20000)]
    results = [score.delay(rows) for _ in range(4)]  # the call
    assert [result.get(timeout=90) for result in results] == [3] * 4
