"""The embedded model's process: llama.cpp's server on loopback, until its parent closes standard input."""

from __future__ import annotations

import json
import os
import sys

import xllamacpp


def main() -> None:
    settings = json.loads(sys.stdin.readline())
    parameters = xllamacpp.CommonParams()
    parameters.model.path = settings["path"]
    parameters.hostnames, parameters.port, parameters.api_keys = ["127.0.0.1"], 0, [settings["key"]]
    parameters.n_parallel = settings["slots"]
    parameters.n_ctx = settings["slots"] * settings["window"]
    parameters.ui, parameters.endpoint_slots, parameters.verbosity = False, False, 1
    # Prompts share only their start, which the slot keeps; saving whole ones would take gigabytes.
    parameters.cache_ram_mib = 0
    if threads := os.environ.get("THREADLINE_THREADS"):
        parameters.cpuparams.n_threads = parameters.cpuparams_batch.n_threads = int(threads)
    server = xllamacpp.Server(parameters)
    print(server.listening_address, flush=True)
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    main()
