"""The connection to the gym."""

from typing import Any

from openenv.core.client_types import StepResult
from openenv.core.env_client import EnvClient

from .models import AnalystObservation, AnalystState, AnswerAction, QueryAction


class SqlDataAnalystEnv(EnvClient[QueryAction | AnswerAction, AnalystObservation, AnalystState]):
    """Plays one episode at a time. `reset` takes `task_id` and `seed`."""

    def _step_payload(self, action: QueryAction | AnswerAction) -> dict[str, Any]:
        return action.model_dump(mode="json")

    def _parse_result(self, payload: dict[str, Any]) -> StepResult[AnalystObservation]:
        reward, done = payload["reward"], payload["done"]
        observation = AnalystObservation(**payload["observation"], reward=reward, done=done)
        return StepResult(observation=observation, reward=reward, done=done)

    def _parse_state(self, payload: dict[str, Any]) -> AnalystState:
        return AnalystState(**payload)
