"""Prepares MetricFlow's integration cases for the Go tests, and has MetricFlow itself compile each.

Usage: prepare.py FOLDER OUT [SEED]. FOLDER has MetricFlow's cases/, models/ and tables/.
"""

import datetime
import importlib.resources
import json
import logging
import random
import sys
import time
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import jinja2
import yaml
from metricflow.engine.metricflow_engine import MetricFlowEngine, MetricFlowQueryRequest
from metricflow.protocols.sql_client import SqlEngine
from metricflow.sql.render.postgres import PostgresSQLSqlPlanRenderer
from metricflow_semantic_interfaces.parsing.dir_to_model import parse_directory_of_yaml_files_to_semantic_manifest
from metricflow_semantics.model.semantic_manifest_lookup import SemanticManifestLookup
from metricflow_semantics.specs.query_param_implementations import TimeDimensionParameter
from metricflow_semantic_interfaces.type_enums.date_part import DatePart

Json = dict[str, Any]

SCHEMA = "mf"
MODELS = {
    "SIMPLE_MODEL": "simple_manifest",
    "SIMPLE_MODEL_NON_DS": "non_sm_manifest",
    "EXTENDED_DATE_MODEL": "extended_date_manifest",
    "SCD_MODEL": "scd_manifest",
    "PARTITIONED_MULTI_HOP_JOIN_MODEL": "partitioned_multi_hop_join_manifest",
    "UNPARTITIONED_MULTI_HOP_JOIN_MODEL": "multi_hop_join_manifest",
}
TYPES = {"TIME": "timestamp", "STRING": "text", "INT": "integer", "FLOAT": "double precision", "BOOLEAN": "boolean"}
# The cases come without time spines. These cover their data, and keep every result under the limit on rows.
SPINES = {
    "": ("2019-12-01", "2021-03-31", "1 day"),
    "_hour": ("2020-01-01", "2020-01-10", "1 hour"),
    "_minute": ("2020-01-01", "2020-01-02", "1 minute"),
    "_second": ("2020-01-01", "2020-01-01 00:01:00", "1 second"),
    "_millisecond": ("2020-01-01", "2020-01-01 00:00:01", "1 millisecond"),
    "_microsecond": ("2020-01-01", "2020-01-01 00:00:00.001", "1 microsecond"),
    "_nanosecond": ("2020-01-01", "2020-01-01 00:00:00.001", "1 microsecond"),
}
RANDOM_CASES = 1000
# Random queries keep clear of three places where docs/metrics.md says that we differ. They leave out this metric,
# join no partitioned table at the second hop, and group no conversion by what differs between visits of one day.
IGNORES_DATES = "visit_buy_conversion_rate_7days_fill_nulls_with_0"


def tables_sql(folder: Path) -> str:
    statements = [f"CREATE SCHEMA {SCHEMA}"]
    for path in sorted(folder.glob("tables/*/*.yaml")):
        table = yaml.safe_load(path.read_text())["table_snapshot"]
        name = f"{SCHEMA}.{table['table_name']}"
        columns = ", ".join(f"{column['name']} {TYPES[column['type']]}" for column in table["column_definitions"])
        rows = ", ".join("(" + ", ".join(map(literal, row)) + ")" for row in table["rows"])
        statements += [f"CREATE TABLE {name} ({columns})", f"INSERT INTO {name} VALUES {rows}"]

    for suffix, (first, last, step) in SPINES.items():
        columns = "ts" if suffix else "ts AS ds, date_trunc('week', ts - INTERVAL '2 days') AS alien_day"
        statements.append(
            f"CREATE TABLE {SCHEMA}.mf_time_spine{suffix} AS SELECT {columns} "
            f"FROM generate_series(TIMESTAMP '{first}', TIMESTAMP '{last}', INTERVAL '{step}') AS moments (ts)"
        )
    return ";\n".join(statements)


def literal(value: object) -> str:
    return "NULL" if value is None else "'" + str(value).replace("'", "''") + "'"


def read_manifest(folder: Path, name: str, transformed: bool) -> Any:
    directory = folder / "models" / name
    if not directory.exists():
        directory = Path(str(importlib.resources.files("metricflow_semantics.test_helpers.semantic_manifest_yamls"))) / name
    return parse_directory_of_yaml_files_to_semantic_manifest(
        str(directory), {"source_schema": SCHEMA}, apply_transformations=transformed
    ).semantic_manifest


def without_measures(value: Any) -> Any:
    """Leaves what dbt 1.12 writes of a manifest that MetricFlow has transformed."""
    if isinstance(value, list):
        return [without_measures(item) for item in value]
    if isinstance(value, dict):
        return {key: without_measures(item) for key, item in value.items() if "measure" not in key}
    return value


def time_constraint(expr: str, start_time: str | None = None, stop_time: str | None = None) -> str:
    ends = []
    if start_time:
        ends.append(f"CAST({expr} AS timestamp) >= TIMESTAMP '{start_time}'")
    if stop_time and len(stop_time) > len("YYYY-MM-DD"):
        ends.append(f"CAST({expr} AS timestamp) <= TIMESTAMP '{stop_time}'")
    elif stop_time:
        ends.append(f"CAST({expr} AS timestamp) < TIMESTAMP '{stop_time}' + INTERVAL '1 day'")
    return " AND ".join(ends)


class Names:
    """Stands in for an enum: each member is its own name."""

    def __getattr__(self, name: str) -> str:
        return name.lower()


TEMPLATE_NAMES = {
    "source_schema": SCHEMA,
    "mf_time_spine_source": f"{SCHEMA}.mf_time_spine",
    "double_data_type_name": "double precision",
    "TimeGranularity": Names(),
    "DatePart": Names(),
    "render_time_constraint": time_constraint,
    "cast_to_ts": lambda text: f"CAST('{text}' AS timestamp)",
    "generate_random_uuid": lambda: "row_number() OVER ()",
    "render_date_trunc": lambda expr, grain: f"date_trunc('{grain}', {expr})",
    "render_date_sub": lambda table, column, count, grain: f"{table}.{column} - INTERVAL '{count} {grain}'",
    "render_date_add": lambda expr, count, grain: f"{expr} + {count} * INTERVAL '1 {grain}'",
    "render_extract": lambda expr, part: f"extract({'isodow' if part == 'dow' else part} FROM {expr})",
    "render_percentile_expr": lambda expr, fraction, discrete, _: (
        f"percentile_{'disc' if discrete else 'cont'}({fraction}) WITHIN GROUP (ORDER BY {expr})"
    ),
    "render_dimension_template": lambda name: f"{{{{ Dimension('{name}') }}}}",
    "render_time_dimension_template": lambda *names: f"{{{{ TimeDimension({', '.join(map(repr, names))}) }}}}",
    "render_metric_template": lambda name, per: f"{{{{ Metric('{name}', {per}) }}}}",
}


def render(template: str) -> str:
    return jinja2.Template(template, undefined=jinja2.StrictUndefined).render(TEMPLATE_NAMES)


def group_name(group: Json) -> str:
    ending = "extract_" + group["date_part"] if "date_part" in group else group.get("grain")
    return "__".join(filter(None, [group["name"], ending]))


def read_case(test: Json) -> Json:
    start, end = test.get("time_constraint", ["", ""])
    is_approximate = any("APPROXIMATE" in feature for feature in test.get("required_features", []))
    unsupported = [option for option in ("min_max_only", "apply_group_by") if option in test]
    return {
        "name": test["name"],
        "model": MODELS[test["model"]],
        "query": {
            "metrics": test.get("metrics", []),
            "groupby": test.get("group_bys", []) + [group_name(group) for group in test.get("group_by_objs", [])],
            "where": [render(test["where_filter"])] if "where_filter" in test else [],
            "orderby": test.get("order_bys", []),
            "limit": test.get("limit", 0),
        },
        "period": {"start": start, "end": end},
        "ordered": test.get("check_order", False),
        "unsupported": "".join(unsupported),
        "reference": "" if is_approximate else render(test["check_query"]),
    }


def group_parameter(name: str) -> Any:
    dimension, _, part = name.partition("__extract_")
    return TimeDimensionParameter(dimension, date_part=DatePart(part)) if part else None


def compile_with(engine: MetricFlowEngine, case: Json) -> bool:
    """Adds MetricFlow's SQL and its time, unless it refuses."""
    query, period = case["query"], case["period"]
    parts = [group_parameter(name) for name in query["groupby"]]
    request = MetricFlowQueryRequest.create(
        metric_names=query["metrics"],
        group_by_names=None if any(parts) else query["groupby"],
        group_by=parts if all(parts) and parts else None,
        where_constraints=query["where"],
        order_by_names=query["orderby"],
        limit=query["limit"] or None,
        time_constraint_start=datetime.datetime.fromisoformat(period["start"]) if period["start"] else None,
        time_constraint_end=datetime.datetime.fromisoformat(period["end"]) if period["end"] else None,
    )
    if any(parts) and not all(parts):
        return False
    try:
        started = time.process_time()
        case["metricflow_sql"] = engine.explain(request).sql_statement.sql
        case["seconds"] = time.process_time() - started
    except Exception:  # noqa: BLE001 - MetricFlow refuses with errors of many kinds.
        return False
    return True


def random_case(dice: random.Random, number: int, engine: MetricFlowEngine, metrics: list[str]) -> Json:
    chosen = dice.sample(metrics, dice.choice([1, 1, 2, 3]))
    others = [
        "booking__is_instant", "listing__country_latest", "listing__is_lux_latest", "user__home_state_latest",
        "listing", "user", "account__account_type", "listing__user__home_state_latest",
        "listing__created_at__month",
    ]  # fmt: skip
    conditions = {
        "booking__is_instant": "{{ Dimension('booking__is_instant') }}",
        "listing__country_latest": "{{ Dimension('listing__country_latest') }} = 'us'",
        "user__home_state_latest": "{{ Dimension('user__home_state_latest') }} IN ('CA', 'TX', 'NY')",
        "account__account_type": "{{ Dimension('account__account_type') }} = 'checking'",
        "visit__referrer_id": "{{ Dimension('visit__referrer_id') }} <> 'fb_ad_2'",
        "listing": "{{ Metric('views', ['listing']) }} > 1",
        "metric_time": "{{ TimeDimension('metric_time', 'day') }} >= '2020-01-02'",
    }
    had = {dimension.granularity_free_dunder_name for dimension in engine.simple_dimensions_for_metrics(chosen)}
    had |= {entity.name for entity in engine.entities_for_metrics(chosen)}
    others = [name for name in others if name.removesuffix("__month") in had]
    usable = [sql for name, sql in conditions.items() if name in had]

    grain = dice.choice(["", "__day", "__day", "__week", "__month", "__quarter", "__year", "__alien_day", None, None])
    groups = [] if grain is None else ["metric_time" + grain]
    groups += dice.sample(others, min(len(others), dice.choice([0, 1, 1, 2])))
    start = datetime.date(2019, 12, 15) + datetime.timedelta(dice.randrange(25))
    end = start + datetime.timedelta(dice.choice([0, 3, 20, 100]))
    return {
        "name": f"random {number}",
        "model": MODELS["SIMPLE_MODEL"],
        "query": {
            "metrics": chosen,
            "groupby": groups,
            "where": dice.sample(usable, min(len(usable), dice.choice([0, 0, 1, 2]))),
            "orderby": [],
            "limit": 0,
        },
        "period": {"start": str(start), "end": str(end)} if dice.random() < 0.4 else {"start": "", "end": ""},
    }


def main(folder: Path, out: Path, seed: int) -> None:
    logging.disable(logging.CRITICAL)
    out.mkdir(parents=True, exist_ok=True)
    (out / "tables.sql").write_text(tables_sql(folder))

    client: Any = SimpleNamespace(sql_engine_type=SqlEngine.POSTGRES, sql_plan_renderer=PostgresSQLSqlPlanRenderer())
    engines, manifests = {}, {}
    for name in MODELS.values():
        manifests[name] = read_manifest(folder, name, transformed=True)
        engines[name] = MetricFlowEngine(SemanticManifestLookup(manifests[name]), client)
        (out / f"{name}.measures.json").write_text(read_manifest(folder, name, transformed=False).json())
        (out / f"{name}.1.12.json").write_text(json.dumps(without_measures(json.loads(manifests[name].json()))))

    cases = [
        read_case(document["integration_test"])
        for path in sorted(folder.glob("cases/*.yaml"))
        for document in yaml.safe_load_all(path.read_text())
        if document
    ]
    for case in cases:
        compile_with(engines[case["model"]], case)
    (out / "cases.json").write_text(json.dumps(cases))

    dice, simple = random.Random(seed), MODELS["SIMPLE_MODEL"]
    metrics = [metric.name for metric in manifests[simple].metrics if not metric.type_params.is_private]
    metrics.remove(IGNORES_DATES)
    drawn: list[Json] = []
    while len(drawn) < RANDOM_CASES:
        case = random_case(dice, len(drawn), engines[simple], metrics)
        if compile_with(engines[simple], case):
            drawn.append(case | {"reference": case["metricflow_sql"]})
    (out / "random.json").write_text(json.dumps(drawn))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]) if len(sys.argv) > 3 else 1)
