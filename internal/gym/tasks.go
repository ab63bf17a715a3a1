package gym

import (
	"fmt"
	"slices"
	"strings"

	"analyst"
)

// Task is a question that every seed has its own answer to.
type Task struct {
	ID          string `json:"id"`
	Title       string `json:"title"`
	Difficulty  string `json:"difficulty"`
	MaxSteps    int    `json:"max_steps"`
	Description string `json:"description"`

	// keyTables are those that no solution can do without.
	keyTables []string
	findings  []finding
}

// finding is a part of an answer.
type finding struct {
	// truth lists every candidate, best first, with the figures that may rightly be stated of it.
	truth string
	// count is how many candidates are asked for.
	count int
	// asked is how many of the figures, from the first, answer the question. Two of the others together also do.
	asked  int
	weight float64
}

const (
	revenueIs = " Revenue is quantity * unit_price * (1 - discount) over the lines of orders whose status is 'Completed'."
	rateIs    = " The return rate is returned lines over the lines of orders whose status is 'Completed'."
	howTo     = " Name your finding before any comparison, and give figures from your queries."

	lines = `WITH lines AS (
		SELECT p.name AS product, category, region, segment, order_id, quantity, reason, refund_amount, p.product_id,
			quantity * i.unit_price * (1 - discount) AS amount, substr(order_date, 1, 4) AS year,
			substr(order_date, 1, 4) || 'Q' || ((substr(order_date, 6, 2) + 2) / 3) AS quarter
		FROM order_items i JOIN orders USING (order_id) JOIN products p USING (product_id) JOIN customers USING (customer_id)
		LEFT JOIN returns USING (order_id, product_id) WHERE status = 'Completed') `

	// fall takes the dimension to rank, and the other one. Figures may be of the worst pair, the whole dimension, or all.
	fall = lines + `, pairs AS (
			SELECT category, region, total(amount) FILTER (WHERE quarter = '2025Q2') AS was, total(amount) FILTER (WHERE quarter = '2025Q3') AS now
			FROM lines GROUP BY 1, 2
		), sides AS (
			SELECT *, sum(was) OVER side AS all_was, sum(now) OVER side AS all_now, sum(was) OVER () AS whole, sum(now - was) OVER () AS net
			FROM pairs WINDOW side AS (PARTITION BY %[1]s))
		SELECT %[1]s, now - was, 100 * (now / was - 1), all_now - all_was, 100 * (all_now / all_was - 1), was, now, all_was, all_now,
			whole, whole + net, net, 100 * net / whole, 100 * (now - was) / net, net - (now - was)
		FROM sides WHERE %[2]s = (SELECT %[2]s FROM pairs ORDER BY now - was LIMIT 1) ORDER BY now - was`
)

// Tasks are in order of difficulty.
var Tasks = []Task{{
	ID: "basic_lookup", Title: "Top products", Difficulty: "easy", MaxSteps: 5,
	Description: "Which 5 products had the highest revenue in Q4 2025, and how much did each make?" + revenueIs + howTo,
	keyTables:   []string{"order_items", "orders", "products"},
	findings:    []finding{{lines + `SELECT product, total(amount) FILTER (WHERE quarter = '2025Q4') FROM lines GROUP BY 1 ORDER BY 2 DESC`, 5, 1, 1}},
}, {
	ID: "comparative_analysis", Title: "Return rates", Difficulty: "medium", MaxSteps: 7,
	Description: "Compare return rates across product categories. Which category has the highest, what is that rate, " +
		"and what is the commonest reason for its returns?" + rateIs + howTo,
	keyTables: []string{"order_items", "products", "returns"},
	findings: []finding{
		{lines + `SELECT category, 100.0 * count(reason) / count(*), count(reason) FROM lines GROUP BY 1 ORDER BY 2 DESC`, 1, 1, 0.7},
		{lines + `SELECT reason, count(*), 100.0 * count(*) / sum(count(*)) OVER () FROM lines
			WHERE reason NOT NULL AND category = (SELECT category FROM lines GROUP BY 1 ORDER BY avg(reason IS NULL) LIMIT 1) GROUP BY 1 ORDER BY 2 DESC`, 1, 2, 0.3},
	},
}, {
	ID: "trend_investigation", Title: "Fastest growing segment", Difficulty: "medium", MaxSteps: 8,
	Description: "Which customer segment's revenue grew fastest from 2024 to 2025, and by how much?" + revenueIs + howTo,
	keyTables:   []string{"customers", "orders"},
	findings: []finding{{lines + `SELECT segment, 100 * (now / was - 1), now - was, was, now, now / was FROM (
		SELECT segment, total(amount) FILTER (WHERE year = '2024') AS was, total(amount) FILTER (WHERE year = '2025') AS now FROM lines GROUP BY 1)
		ORDER BY 2 DESC`, 1, 2, 1}},
}, {
	ID: "anomaly_diagnosis", Title: "The fall in Q3 2025", Difficulty: "hard", MaxSteps: 10,
	Description: "Revenue fell from Q2 to Q3 2025. Find the root cause: which product category fell, in which region, and by how much?" + revenueIs + howTo,
	keyTables:   []string{"customers", "order_items", "orders", "products"},
	findings:    []finding{{fmt.Sprintf(fall, "category", "region"), 1, 4, 0.5}, {fmt.Sprintf(fall, "region", "category"), 1, 4, 0.5}},
}, {
	ID: "strategic_recommendation", Title: "Products to discontinue", Difficulty: "hard", MaxSteps: 12,
	Description: "Recommend 3 products to discontinue, judging by how often they are returned and how they are rated. " +
		"Support each with figures." + rateIs + howTo,
	keyTables: []string{"order_items", "products", "returns", "reviews"},
	findings: []finding{{lines + `SELECT product, 100.0 * count(reason) / count(*),
		(SELECT avg(rating) FROM reviews r WHERE r.product_id = lines.product_id), count(reason), total(refund_amount)
		FROM lines GROUP BY product_id ORDER BY 2 DESC`, 3, 4, 1}},
}}

// FindTask returns an error that lists the tasks if there is none of that id.
func FindTask(id string) (*Task, error) {
	if i := slices.IndexFunc(Tasks, func(t Task) bool { return t.ID == id }); i >= 0 {
		return &Tasks[i], nil
	}
	var ids []string
	for _, task := range Tasks {
		ids = append(ids, task.ID)
	}
	return nil, analyst.Errorf(analyst.CodeInvalid, "there is no task %q; the tasks are %s", analyst.Clip(id, 60), strings.Join(ids, ", "))
}
