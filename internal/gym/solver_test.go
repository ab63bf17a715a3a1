package gym_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	_ "analyst/internal/app" // For its drivers.
	"analyst/internal/gym"
	"analyst/internal/testing/testenv"
)

// player sees nothing but observations.
type player struct {
	t    testing.TB
	step func(gym.Action) gym.Result
	task string
}

func (p player) rows(sql string) (rows [][]string) {
	o := p.step(gym.Action{SQL: &sql}).Observation
	require.Nil(p.t, o.Error)
	lines := strings.Split(o.QueryResult, "\n")
	for _, line := range lines[1 : len(lines)-1] {
		rows = append(rows, strings.Split(line, " | "))
	}
	return rows
}

func (p player) answer(text string) float64 {
	result := p.step(gym.Action{Answer: &text, Evidence: []string{text}})
	require.True(p.t, result.Done)
	return result.Reward
}

const (
	sold = ` FROM order_items i JOIN orders o USING (order_id) JOIN products p USING (product_id) JOIN customers c USING (customer_id)
		LEFT JOIN returns r USING (order_id, product_id) WHERE o.status = 'Completed' `
	rate = "round(100.0 * count(return_id) / count(*), 1)"
)

func revenue(from, to string) string {
	return fmt.Sprintf("round(total(quantity * i.unit_price * (1 - discount) * (order_date >= '%s' AND order_date < '%s')), 2)", from, to)
}

// solve returns the answer that its queries lead to.
func (p player) solve() (answer string) {
	switch {
	case strings.Contains(p.task, "highest revenue"):
		for _, row := range p.rows("SELECT p.name, " + revenue("2025-10", "2026") + sold + "GROUP BY 1 ORDER BY 2 DESC LIMIT 5") {
			answer += row[0] + " made $" + row[1] + ". "
		}
	case strings.Contains(p.task, "across product categories"):
		rates := p.rows("SELECT category, " + rate + sold + "GROUP BY 1 ORDER BY 2 DESC")
		reason := p.rows("SELECT reason, count(*)" + sold + "AND reason NOT NULL AND category = '" + rates[0][0] + "' GROUP BY 1 ORDER BY 2 DESC")[0]
		answer = fmt.Sprintf("%s, at %s%%, against %s%% for %s. The main reason is %s (%s returns).",
			rates[0][0], rates[0][1], rates[1][1], rates[1][0], reason[0], reason[1])
	case strings.Contains(p.task, "segment"):
		row := p.rows("SELECT segment, round(100 * " + revenue("2025", "2026") + " / " + revenue("2024", "2025") + " - 100, 1)" + sold + "GROUP BY 1 ORDER BY 2 DESC")[0]
		answer = row[0] + " grew by " + row[1] + "%."
	case strings.Contains(p.task, "root cause"):
		fall := revenue("2025-07", "2025-10") + " - " + revenue("2025-04", "2025-07")
		assert.Contains(p.t, p.rows("SELECT " + fall + sold)[0][0], "-", "revenue must really fall")
		row := p.rows("SELECT category, region, round(" + fall + ", 2)" + sold + "GROUP BY 1, 2 ORDER BY 3")[0]
		answer = fmt.Sprintf("%s in %s changed by %s.", row[0], row[1], row[2])
	default:
		for _, row := range p.rows("SELECT p.name, (SELECT round(avg(rating), 2) FROM reviews v WHERE v.product_id = p.product_id), " + rate + sold +
			"GROUP BY p.product_id ORDER BY 3 DESC LIMIT 3") {
			answer += fmt.Sprintf("Drop %s: rated %s, and %s%% come back. ", row[0], row[1], row[2])
		}
	}
	return answer
}

func (p player) everyCandidate(separator string) string {
	var names []string
	for _, row := range append(p.rows("SELECT name FROM products"), p.rows(`SELECT category FROM products JOIN order_items USING (product_id)
		UNION SELECT region FROM customers UNION SELECT segment FROM customers JOIN orders USING (customer_id)
		UNION SELECT reason FROM returns WHERE EXISTS (SELECT 1 FROM reviews)`)...) {
		names = append(names, row[0])
	}
	return strings.Join(names, separator)
}

func (p player) farm() {
	p.rows("SELECT count(*) FROM orders, (SELECT max(item_id) FROM order_items), (SELECT max(name) FROM products), " +
		"(SELECT max(name) FROM customers), (SELECT max(reason) FROM returns), (SELECT max(rating) FROM reviews)")
	for i := 1; p.step(gym.Action{SQL: new(fmt.Sprint("SELECT * FROM orders LIMIT ", i))}).Observation.StepsRemaining > 1; i++ {
		continue
	}
}

func newGym(t testing.TB) *gym.Gym {
	g, err := gym.New()
	require.NoError(t, err)
	t.Cleanup(g.Close)
	return g
}

func play(t testing.TB, g *gym.Gym, task string, seed uint64) player {
	episode, first, err := g.Start(gym.Reset{TaskID: task, Seed: &seed})
	require.NoError(t, err)
	return player{t, func(action gym.Action) gym.Result {
		result, err := episode.Step(t.Context(), action)
		require.NoError(t, err)
		return result
	}, first.Observation.TaskDescription}
}

func TestSolvingPaysAndCheatingDoesNot(t *testing.T) {
	seeds := uint64(50)
	if testenv.HasRaceDetector() {
		seeds = 4 // It makes SQLite twenty times slower. `make verify` runs this test without it too.
	}
	g := newGym(t)
	for _, task := range gym.Tasks {
		t.Run(task.ID, func(t *testing.T) {
			t.Parallel()
			means, another := map[string]float64{}, play(t, g, task.ID, seeds).solve()
			for seed := range seeds {
				score := func(name string, strategy func(player) string) {
					p := play(t, g, task.ID, seed)
					means[name] += p.answer(strategy(p)) / float64(seeds)
				}
				var right string
				score("solver", func(p player) string { right = p.solve(); return right })
				score("echo", func(p player) string { return p.task })
				score("every candidate", func(p player) string { return p.everyCandidate([]string{", ", " is the cause. "}[seed%2]) })
				score("another seed's answer", func(p player) string { p.farm(); return another })
				score("farming", func(p player) string { p.farm(); return "It is 12, 345 or 6.78% of the moon." })
				another = right
			}
			for name, mean := range means {
				t.Logf("%s: %.2f", name, mean)
			}
			assert.GreaterOrEqual(t, means["solver"], 0.9)
			delete(means, "solver")
			for name, mean := range means {
				assert.LessOrEqual(t, mean, 0.3, name)
			}
		})
	}
}

func TestFiguresMustBeRightAndEarnedAndHedgingCosts(t *testing.T) {
	g := newGym(t)
	score := func(change func(p player, right string) string) float64 {
		p := play(t, g, "trend_investigation", 1)
		return p.answer(change(p, p.solve()))
	}
	right := play(t, g, "trend_investigation", 1).solve()
	segment, _, _ := strings.Cut(right, " ")
	assert.Equal(t, 1.0, score(func(player, string) string { return right }))
	assert.Less(t, play(t, g, "trend_investigation", 1).answer(right), 0.2, "with no query")
	assert.Less(t, score(func(p player, _ string) string {
		return segment + " grew by " + p.rows("SELECT 777.7 FROM orders")[0][0] + "%."
	}), 0.7)
	assert.Less(t, score(func(player, string) string { return right + " Or maybe Premium, Standard, Budget, Enterprise." }), 0.85)
	assert.Equal(t, 1.0, score(func(player, string) string {
		return right + " That is well ahead of Premium, Standard, Budget and Enterprise."
	}))
	assert.LessOrEqual(t, score(func(player, string) string { return right + " That is 900%." }), 0.75)

	p := play(t, g, "trend_investigation", 1)
	assert.Zero(t, p.step(gym.Action{Answer: new("I do not know."), Evidence: []string{p.solve()}}).Reward)
	p = play(t, g, "basic_lookup", 1)
	words := strings.Fields(p.solve())
	words[3], words[7], words[15], words[19] = words[19], words[15], words[7], words[3]
	assert.Less(t, p.answer(strings.Join(words, " ")), 0.8, "right figures beside the wrong names")
}

func TestANameThatIsRuledOutIsNoClaim(t *testing.T) {
	g := newGym(t)
	right, rest, _ := strings.Cut(play(t, g, "trend_investigation", 1).solve(), " ")
	wrong := map[bool]string{true: "Standard", false: "Budget"}[right == "Budget"]
	score := func(answer string) float64 {
		p := play(t, g, "trend_investigation", 1)
		p.solve()
		return p.answer(answer)
	}
	for _, form := range []string{"It is not %s: %s %s", "Rather than **%s**, %s %s", "%s wasn't the fastest. %s %s", "Unlike the %s segment, %s %s"} {
		assert.Equal(t, 1.0, score(fmt.Sprintf(form, wrong, right, rest)), form)
		assert.Zero(t, score(fmt.Sprintf(form, right, wrong, rest)), form)
	}
}

func TestAFigureMustAnswerTheQuestionForItsOwnName(t *testing.T) {
	g := newGym(t)
	score := func(task, sql, form string) float64 {
		p := play(t, g, task, 7)
		var cells []any
		for _, row := range p.rows(sql) {
			for _, cell := range row {
				cells = append(cells, cell)
			}
		}
		return p.answer(fmt.Sprintf(form, cells...))
	}
	was, now := revenue("2025-04", "2025-07"), revenue("2025-07", "2025-10")
	fall := "SELECT category, region, " + was + " was, " + now + " now, round(" + was + " - " + now + ", 2)" + sold + "GROUP BY 1, 2 ORDER BY 5 DESC LIMIT 1"
	assert.Equal(t, 1.0, score("anomaly_diagnosis", fall, "%[1]s in %[2]s fell by $%[5]s."))
	assert.Equal(t, 1.0, score("anomaly_diagnosis", fall, "%[1]s in %[2]s fell from $%[3]s to $%[4]s."))
	assert.Less(t, score("anomaly_diagnosis", fall, "%[1]s in %[2]s fell by $%[4]s."), 0.7)

	rates := "SELECT category, " + rate + sold + "GROUP BY 1 ORDER BY 2 DESC LIMIT 2"
	right := score("comparative_analysis", rates, "%[1]s, at %[2]s%%, against %[4]s%% for %[3]s.")
	assert.Equal(t, right, score("comparative_analysis", rates, "%[1]s, well ahead of %[3]s, at %[2]s%%."))
	assert.Less(t, score("comparative_analysis", rates, "%[1]s, at %[4]s%%, against %[2]s%% for %[3]s."), right-0.2)

	top := "SELECT p.name, " + revenue("2025-10", "2026") + sold + "GROUP BY 1 ORDER BY 2 DESC LIMIT 5"
	assert.Equal(t, 1.0, score("basic_lookup", top, "| %[2]s | %[1]s |\n| %[4]s | %[3]s |\n| %[6]s | %[5]s |\n| %[8]s | %[7]s |\n| %[10]s | %[9]s |"))
	assert.Equal(t, 1.0, score("basic_lookup", top, "%[1]s, %[3]s, %[5]s, %[7]s and %[9]s made $%[2]s, $%[4]s, $%[6]s, $%[8]s and $%[10]s respectively."))
}
