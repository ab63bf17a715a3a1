//go:build browser

package web_test

import (
	"fmt"
	"testing"

	"analyst/internal/testing/stacktest"
)

func (p tab) setField(label, value, event string) {
	field := fmt.Sprintf(`[aria-label=%q]`, label)
	p.see(field, "")
	p.evaluate(fmt.Sprintf(`Object.assign(document.querySelector(%q), {value: %q}).dispatchEvent(new Event(%q))`, field, value, event))
}

func TestBrowsingChartingAndExplainingAMetric(t *testing.T) {
	p := signedIn(t, stacktest.Options{
		Warehouse: `CREATE TABLE sales AS SELECT DATE '2025-01-01' + n % 59 AS day, 'r' || n % 5 AS region,
			CASE WHEN n % 59 > 30 AND n % 5 = 3 THEN 1 ELSE 10 + n % 3 END AS amount FROM generate_series(1, 2950) AS n`,
		Context: `metrics:
  - {name: revenue, description: <b>Money</b> in., table: sales, measure: sum(amount), time: day}
  - {name: sales, table: sales, measure: count(*), time: day}
  - {name: basket, formula: revenue / sales}`,
	})
	p.click("a", "Metrics")
	p.see(".metric", "<b>Money</b> in.")
	p.look("metrics")
	p.typeInto("input[aria-label='Search metrics']", "bask")
	p.until(`document.querySelectorAll(".metric").length === 1`)
	p.click(".metric a", "basket")

	p.setField("Dimension", "sale__region", "change")
	p.click("button", "Show")
	p.see(".question", "basket by metric_time__month, sale__region")
	p.until(`document.querySelector(".chart img")?.naturalWidth > 0`)
	p.see(".definition", "revenue / sales. revenue is sum(amount) over public.sales")
	p.look("metric-chart")

	p.click("button", "Compare and explain")
	p.setField("Period: first day", "2025-02-01", "input")
	p.until(`document.querySelector('[aria-label="Against: last day"]').value === "2025-01-31"`)
	p.setField("Period: last day", "2025-02-28", "input")
	p.until(`document.querySelector('[aria-label="Against: first day"]').value === "2025-01-01"`)
	p.click("button.primary", "Explain")
	p.see(".drivers .down", "sale__region = r3")
	p.see(".drivers .movers", "sales, from 1,550 to 1,400")
	p.look("metric-explained")

	p.click("button.figure.governed", "")
	p.see("dialog .definition", "governed")
	p.evaluate(`document.querySelector("dialog").close() ?? ""`)
	p.click("a", "Ask a follow-up")
	p.until(`document.querySelectorAll(".turn").length === 2`)
}
