"""A typed client for `analyst gym`."""

from .client import SqlDataAnalystEnv
from .models import AnalystObservation, AnalystState, AnswerAction, QueryAction

__all__ = ["AnalystObservation", "AnalystState", "AnswerAction", "QueryAction", "SqlDataAnalystEnv"]
