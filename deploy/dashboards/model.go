package main

func modelBoard() *board {
	const (
		calls   = "analyst_model_calls_total"
		answers = "analyst_answers_total"
		input   = `analyst_model_tokens_total{kind="input"}`
		cached  = `analyst_model_tokens_total{kind="cached"}`
	)
	b := newBoard("Model and answers")

	b.row("In this time range")
	b.headline(panel{"Input tokens", "Cached ones included.", "short", 4}, inRange(input))
	b.headline(panel{"Output tokens", "Reasoning included.", "short", 4}, inRange(`analyst_model_tokens_total{kind="output"}`))
	b.headline(panel{"Cached", "The share of the input that the provider's prompt cache had.", "percentunit", 4}, inRange(cached)+" / "+inRange(input))
	b.headline(panel{"Calls per answer", "A simple question takes two.", "short", 4}, inRange(calls+`{outcome="ok"}`)+" / "+inRange(answers+"{}"), 6, 10)
	b.headline(panel{"Calls that failed", "Rate limits and outages are retried.", "percentunit", 4}, shareOf(calls, `outcome!~"ok|stopped"`), 0.02, 0.1)
	b.headline(panel{"Answers with untraced figures", "After the model's second try.", "percentunit", 4}, shareOf(answers, `quality="untraced"`), 0.05, 0.2)

	b.row("The model")
	b.perMinute(panel{title: "Calls", about: "Stopped ones were cancelled or handed back.", width: 12}, calls, "outcome", "ok")
	b.percentiles(panel{"Latency", "To a whole reply.", "s", 12}, "analyst_model_call_duration_seconds")
	b.lines(panel{"Tokens", "Compare with your provider's limit for a minute.", "short", 12},
		line{"60 * sum by (kind) (rate(analyst_model_tokens_total{}[]))", "{{kind}} a minute"})
	b.lines(panel{"Cache share", "Of input tokens.", "percentunit", 12}, line{"sum(rate(" + cached + "[])) / sum(rate(" + input + "[]))", "cached"})

	b.row("Answers")
	b.perMinute(panel{title: "Quality", about: "Checked means that every figure was accounted for, not that the SQL was right.", width: 8},
		answers, "quality", "checked", "untraced", "incomplete")
	b.perMinute(panel{title: "Figures", about: "In final answers.", width: 8}, "analyst_figures_total", "status", "traced", "derived", "given", "untraced")
	b.perMinute(panel{title: "Tool calls", about: "Many searches mean that the briefing misses what is needed.", width: 8}, "analyst_tool_calls_total", "tool")

	const feedback = "analyst_feedback_total"
	b.row("Feedback and spending")
	b.headline(panel{"Verdicts", "Given in this time range.", "short", 6}, "round("+inRange(feedback+"{}")+")")
	b.headline(panel{"Called wrong", "Of those verdicts. Admins see the answers under Review.", "percentunit", 6},
		shareOf(feedback, `verdict="wrong"`), 0.25, 0.5)
	b.headline(panel{"Cost", "In this time range, at the prices that are set.", "short", 6},
		inRange("analyst_model_cost_total{}"))
	b.headline(panel{"Waiting for a budget", "Questions, now. They are not part of the backlog.", "short", 6},
		"max(analyst_waiting_for_budget{})")
	b.perMinute(panel{title: "Feedback", about: "By verdict.", width: 12}, feedback, "verdict", "right", "wrong")
	b.lines(panel{"Spent budgets", "Questions of users who are past their daily tokens.", "short", 12},
		line{"60 * sum(rate(analyst_budget_refusals_total{}[]))", "refused a minute"},
		line{"max(analyst_waiting_for_budget{})", "waiting"})
	return b
}
