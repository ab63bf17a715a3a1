# The source of semantic_manifest.json, which `dbt parse` 1.11 wrote. Its nulls and metadata were then left out.
models:
  - name: metricflow_time_spine
    time_spine:
      standard_granularity_column: date_day
      custom_granularities: [{name: season}]
    columns: [{name: date_day, granularity: day}, {name: season}]

semantic_models:
  - name: towns
    model: ref('towns')
    entities: [{name: town, type: primary, expr: town_id}]
    dimensions: [{name: county, type: categorical}]
  - name: members
    model: ref('members')
    defaults: {agg_time_dimension: joined_at}
    entities: [{name: member, type: primary, expr: member_id}, {name: town, type: foreign, expr: town_id}]
    dimensions:
      - {name: level, type: categorical, expr: 'coalesce("Level", ''none'')'}
      - {name: joined_at, type: time, type_params: {time_granularity: day}}
    measures: [{name: members, agg: count, expr: member_id, create_metric: true}]
  - name: fees
    model: ref('fees')
    primary_entity: fee
    entities: [{name: member, type: natural, expr: member_id}]
    dimensions:
      - {name: band, type: categorical}
      - {name: valid_from, type: time, type_params: {time_granularity: day, validity_params: {is_start: true}}}
      - {name: valid_to, type: time, type_params: {time_granularity: day, validity_params: {is_end: true}}}
  - name: visits
    model: ref('visits')
    defaults: {agg_time_dimension: came_at}
    entities: [{name: visit, type: primary, expr: visit_id}, {name: member, type: foreign, expr: member_id}]
    dimensions:
      - {name: is_class, type: categorical}
      - {name: came_at, type: time, type_params: {time_granularity: day}}
    measures:
      - {name: visits, agg: sum, expr: 1, create_metric: true}
      - {name: classes, agg: sum_boolean, expr: is_class, create_metric: true}
      - {name: visitors, agg: count_distinct, expr: member_id, create_metric: true}
      - {name: minutes, agg: sum, create_metric: true}
      - {name: median_minutes, agg: median, expr: minutes, create_metric: true}
      - name: long_visit
        agg: percentile
        expr: minutes
        agg_params: {percentile: 0.8, use_discrete_percentile: true}
        create_metric: true
  - name: wallets
    model: ref('wallets')
    primary_entity: wallet
    defaults: {agg_time_dimension: wallet_day}
    entities: [{name: member, type: foreign, expr: member_id}]
    dimensions: [{name: wallet_day, type: time, expr: day, type_params: {time_granularity: day}}]
    measures:
      - name: credit
        agg: sum
        non_additive_dimension: {name: wallet_day, window_choice: max, window_groupings: [member]}
        create_metric: true

metrics:
  - name: gold_visits
    label: Gold visits
    type: simple
    type_params: {measure: {name: visits, fill_nulls_with: 0, join_to_timespine: true}}
    filter: "{{ Dimension('member__level') }} = 'gold'"
  - name: regulars
    label: Regulars
    type: simple
    type_params: {measure: members}
    filter: "{{ Metric('visits', group_by=['member']) }} >= 2"
  - name: class_share
    label: Class share
    type: ratio
    type_params:
      numerator: {name: visits, filter: "{{ Dimension('visit__is_class') }}", alias: class_visits}
      denominator: visits
  - name: minutes_gained
    label: Minutes gained
    type: derived
    type_params:
      expr: minutes - before
      metrics: [{name: minutes}, {name: minutes, offset_window: 1 month, alias: before}]
  - name: minutes_this_month
    label: Minutes this month
    type: cumulative
    type_params: {measure: minutes, cumulative_type_params: {grain_to_date: month, period_agg: last}}
  - name: recent_visitors
    label: Recent visitors
    type: cumulative
    type_params: {measure: visitors, cumulative_type_params: {window: 30 days}}
  - name: first_week_visits
    label: First week visits
    type: conversion
    type_params:
      conversion_type_params: {base_measure: members, conversion_measure: visits, entity: member, window: 7 days}
  - name: class_minutes_so_far
    label: Class minutes so far
    type: cumulative
    type_params: {measure: {name: minutes, filter: "{{ Dimension('visit__is_class') }}"}}

saved_queries:
  - name: kent_by_month
    description: Visits from Kent by month
    query_params:
      metrics: [visits]
      group_by: ["TimeDimension('metric_time', 'month')"]
      where: ["{{ Dimension('town__county', entity_path=['member']) }} = 'Kent'"]
      order_by: ["Metric('visits').descending(True)"]
      limit: 1
