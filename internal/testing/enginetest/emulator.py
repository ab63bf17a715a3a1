"""Serves fakesnow on a loopback port, with no way to reach anything else."""

import functools
import os
import sys

# fakesnow imports Snowflake's connector for its errors, and never connects with it.
os.environ["SNOWFLAKE_DISABLE_PLATFORM_DETECTION"] = "true"
os.environ["SNOWFLAKE_DISABLE_MINICORE"] = "true"
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"


def stay_local(event, arguments):
    if event == "socket.connect" or event == "socket.getaddrinfo" and arguments[0] != "127.0.0.1":
        raise PermissionError(f"the emulator may not use the network: {event}")


sys.addaudithook(stay_local)

import duckdb  # noqa: E402
import uvicorn  # noqa: E402


def offline(connect, database, config=None):
    """DuckDB would download an extension that a statement needs."""
    return connect(database=database, config={**(config or {}), "autoinstall_known_extensions": False})


duckdb.connect = functools.partial(offline, duckdb.connect)
uvicorn.run("fakesnow.server:app", host="127.0.0.1", port=int(sys.argv[1]), log_level="critical")
