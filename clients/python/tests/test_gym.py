"""Runs OpenEnv's own tools, and our client, against the binary that ANALYST_BIN names."""

import asyncio
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from openenv.core.generic_client import GenericEnvClient

from sql_data_analyst import AnswerAction, QueryAction, SqlDataAnalystEnv

GROWTH = """
    SELECT segment,
           round(100 * total(total_amount * (order_date > '2025')) / total(total_amount * (order_date < '2025')) - 100)
    FROM orders JOIN customers USING (customer_id) WHERE status = 'Completed' GROUP BY 1 ORDER BY 2 DESC"""


def answer_from(table):
    segment, growth = table.splitlines()[1].split(" | ")
    return {"answer": f"{segment} grew fastest.", "evidence": [f"It rose {growth}%."]}


@pytest.fixture(scope="module")
def url():
    command = [os.environ["ANALYST_BIN"], "gym", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as gym:
        yield re.search(r"http://[\d.:]+", gym.stdout.readline())[0]
        gym.terminate()


def test_the_generic_client_plays_an_episode(url):
    with GenericEnvClient(base_url=url).sync() as env:
        env.reset(task_id="trend_investigation", seed=5)
        result = env.step(answer_from(env.step({"sql": GROWTH}).observation["query_result"]))
        assert (result.done, result.reward, env.state()["step_count"]) == (True, 1, 2)
        with pytest.raises(RuntimeError, match="there is no task"):
            env.reset(task_id="nope")


def test_our_client_plays_an_episode(url):
    async def play():
        async with SqlDataAnalystEnv(base_url=url) as env:
            result = await env.reset(task_id="trend_investigation")
            assert "order_items" in result.observation.schema_info
            result = await env.step(QueryAction(sql="SELECT * FROM sales"))
            assert (result.observation.error, result.reward) == ("no such table: sales", -0.05)
            result = await env.step(QueryAction(sql=GROWTH))
            result = await env.step(AnswerAction(**answer_from(result.observation.query_result)))
            assert result.done and result.reward > 0.9
            assert (await env.state()).tables_explored == ["customers", "orders"]

    asyncio.run(play())


def test_openenv_validates_the_server(url):
    command = [Path(sys.executable).with_name("openenv"), "validate", "--url", url]
    assert "Verdict: PASS" in subprocess.check_output(command, text=True)
