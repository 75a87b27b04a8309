"""Snakemake's own `main`, in a fork of a process that has imported it.

Importing Snakemake takes three times as long as a dry run. Nothing of metabounds may be
imported here: each project loads its own copy.
"""

import atexit
import gc
import multiprocessing
import os
import resource
import signal
import sys

CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload(
    [
        *["snakemake.cli", "snakemake.profiles", "snakemake.report.html_reporter", "smart_open"],
        *["yte", "msgspec", "pydantic.main", "pytest", "rich.live", "rich.table", "ruamel.yaml"],
    ]
)


def snakemake(folder, arguments, output, environment, largest_file):
    from snakemake.cli import main

    assert "metabounds" not in sys.modules
    gc.freeze()  # a collection would copy every page of the parent
    os.setsid()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a test in the background has none
    if largest_file:
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    descriptor = os.open(output, os.O_WRONLY | os.O_APPEND | os.O_NOCTTY)
    os.dup2(descriptor, 1)
    os.dup2(descriptor, 2)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.dont_write_bytecode = False
    sys.argv = ["snakemake", *arguments]
    try:
        main()
    finally:
        atexit._run_exitfuncs()  # a fork would skip them
