package telemetry

import (
	"github.com/prometheus/client_golang/prometheus"

	"analyst"
)

type teamMetrics struct {
	feedback, budgetRefusals, cost *prometheus.CounterVec
}

func (t *Telemetry) newTeamMetrics() teamMetrics {
	return teamMetrics{
		feedback: t.counterOf("analyst_feedback_total", "Verdicts that users gave on answers.", "verdict",
			string(analyst.VerdictRight), string(analyst.VerdictWrong)),
		budgetRefusals: t.counter("analyst_budget_refusals_total", "Questions refused for a spent daily budget."),
		cost:           t.counter("analyst_model_cost_total", "What the model's replies cost, if prices are set."),
	}
}

// Feedback counts a verdict that an answer did not have before.
func (t *Telemetry) Feedback(verdict analyst.Verdict) {
	t.feedback.WithLabelValues(string(verdict)).Inc()
}

// BudgetRefused counts a question that its user's budget had no room for.
func (t *Telemetry) BudgetRefused() { t.budgetRefusals.WithLabelValues().Inc() }

// Spent counts money.
func (t *Telemetry) Spent(cost float64) { t.cost.WithLabelValues().Add(cost) }
