"""What is sent to the gym, and what comes back."""

from openenv.core.env_server.types import Action, Observation, State
from pydantic import ConfigDict, Field


class QueryAction(Action):
    """Run one read-only SQLite query."""

    sql: str


class AnswerAction(Action):
    """Answer, which ends the episode."""

    answer: str
    evidence: list[str] = Field(default_factory=list)


class AnalystObservation(Observation):
    """What the agent sees after a reset or a step."""

    model_config = ConfigDict(extra="ignore")  # A newer gym may say more.

    query_result: str
    row_count: int
    error: str | None
    schema_info: str
    task_description: str
    steps_remaining: int
    step_reward: float


class AnalystState(State):
    """The episode so far."""

    task_id: str
    seed: int
    current_step: int
    max_steps: int
    queries_executed: list[str]
    results_summary: list[str]
    tables_explored: list[str]
    total_reward: float
    done: bool
