"""The page's API as its script calls it, and the documents that the tests upload."""

import json
import threading
import time
from pathlib import Path

import httpx2

from benchmarks.report import open_units, steps, xliff

SAMPLES = Path(__file__).parents[2] / "samples"
CODED = '<source>Press <g id="1" ctype="bold">Start</g> and wait 30 seconds.</source>'
SMALL = xliff([CODED, *open_units(steps(3))])
LONG = xliff(open_units(steps(40)))


def sample(name):
    return name, (SAMPLES / name).read_bytes()


def hold_after(endpoint, replies):
    """Later replies wait until the event that this gives is set."""
    release = threading.Event()

    def hold(request, reply):
        if request.number > replies:
            release.wait(20)

    endpoint.misbehave = hold
    return release


class Client(httpx2.Client):
    def __init__(self, server):
        self.server = server
        headers = {"Authorization": f"Bearer {server.token}"}
        super().__init__(base_url=f"{server.url}/page/api/", headers=headers, trust_env=False, timeout=60)

    def upload(self, document=("manual.xlf", SMALL), files=None, **choices):
        return self.post(
            "jobs", data={"choices": json.dumps(choices)}, files={"document": document, **(files or {})}
        )

    def add(self, *uploads, **choices):
        """Gives the job's path."""
        response = self.upload(*uploads, **choices)
        assert response.is_success, response.text
        return f"jobs/{response.json()['id']}"

    def start(self, job, step="translate", **more):
        return self.post(f"{job}/start", json={"step": step, **more})

    def wait(self, job, until=lambda details: not details["activity"]):
        deadline = time.monotonic() + 30
        while not until(details := self.get(job).json()):
            assert time.monotonic() < deadline, details
            time.sleep(0.02)
        return details

    def run(self, job, step="translate", **more):
        self.start(job, step, **more).raise_for_status()
        return self.wait(job)

    def translated(self, *uploads, **choices):
        job = self.add(*uploads, **choices)
        assert self.run(job)["stage"] == "review"
        return job

    def segments(self, job):
        return self.get(f"{job}/review").json()["files"][0]["segments"]

    def correct(self, job, position, line):
        return self.put(f"{job}/segments/{position}", json={"line": line})

    def file(self, job, notes="none"):
        return self.get(f"{job}/file", params={"notes": notes}).raise_for_status()
