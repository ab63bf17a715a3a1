package change_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/stat/distuv"

	"analyst"
	"analyst/internal/testing/testrows"
)

// verdict is the first driver, or nothing.
func verdict(explained analyst.Change) string {
	if len(explained.Drivers) == 0 {
		return ""
	}
	return explained.Drivers[0].Segment.String()
}

// divider shares a row's value, and its base if it has one, among the values of an idle dimension.
type divider func(dice *rand.Rand, numbers []float64, values int) [][]float64

// evenly gives each value the same part, as an allocation does.
func evenly(_ *rand.Rand, numbers []float64, values int) [][]float64 {
	var part []float64
	for _, number := range numbers {
		part = append(part, number/float64(values))
	}
	return slices.Repeat([][]float64{part}, values)
}

// atRandom deals out each thing counted. For a ratio, those that count towards the value are dealt with their base.
func atRandom(dice *rand.Rand, numbers []float64, values int) (parts [][]float64) {
	hits, misses := math.Round(numbers[0]), math.Round(numbers[len(numbers)-1]-numbers[0])
	deal := func(left *float64, ways int) float64 {
		dealt := *left
		if ways > 1 && dealt > 0 {
			dealt = distuv.Binomial{N: dealt, P: 1 / float64(ways), Src: dice}.Rand()
		}
		*left -= dealt
		return dealt
	}
	for ways := values; ways > 0; ways-- {
		value := deal(&hits, ways)
		parts = append(parts, []float64{value, value + deal(&misses, ways)}[:len(numbers)])
	}
	return parts
}

// withIdle adds a dimension that has nothing to do with the change. It has fewer values if the rows would not fit.
func withIdle(query analyst.Query, seed uint64, values int, divide divider) analyst.Query {
	dice := rand.New(rand.NewPCG(seed, 11))
	var names []string
	for _, column := range query.Columns {
		names = append(names, column.Name)
	}
	numeric := []int{slices.Index(names, "value")}
	if base := slices.Index(names, "base"); base >= 0 {
		numeric = append(numeric, base)
	}

	var rows []string
	for _, row := range query.Kept {
		cells := make([]string, len(row))
		for i, cell := range row {
			if cell != nil {
				cells[i] = *cell
			}
		}
		numbers := make([]float64, len(numeric))
		for i, column := range numeric {
			numbers[i], _ = strconv.ParseFloat(cells[column], 64)
		}
		for value, part := range divide(dice, numbers, min(values, analyst.MaxKeptRows/len(query.Kept))) {
			for i, column := range numeric {
				cells[column] = fmt.Sprint(part[i])
			}
			rows = append(rows, fmt.Sprint(strings.Join(cells, "|"), "|", value))
		}
	}
	return testrows.Query("q1", fmt.Sprint(strings.Join(names, " "), " idle", len(names)), rows...)
}

func TestAnIdleDimensionLeavesTheVerdictAlone(t *testing.T) {
	for _, idle := range []struct {
		name   string
		values int
		divide divider
		// least is the percentage of verdicts that must hold. Dealing at random can tip one that was close.
		least int
	}{
		{"constant", 1, evenly, 100},
		{"four equal parts", 4, evenly, 100},
		{"three values at random", 3, atRandom, 96},
		{"fifty values at random", 50, atRandom, 96},
	} {
		t.Run(idle.name, func(t *testing.T) {
			t.Parallel()
			same := 0
			for seed := range uint64(cases) {
				depth := int(seed / 4 % 4)
				query := newWorld(2000+seed, depth).query()
				wider := withIdle(query, seed, idle.values, idle.divide)
				if verdict(explain(t, query)) == verdict(explain(t, wider)) {
					same++
				}
			}
			t.Logf("the same in %d of %d", same, cases)
			assert.GreaterOrEqual(t, same, cases*idle.least/100)
		})
	}
}

// payments are two months of film rentals. The price decides most of a payment, and late fees the rest. Cheap films
// take four points of share from dear ones, and nothing else changes.
func payments(seed uint64) (rows []map[string]string) {
	dice := rand.New(rand.NewPCG(seed, 13))
	values := map[string]int{"store": 2, "staff": 2, "rating": 5, "category": 16, "customer": 600}
	prices := []float64{0.99, 2.99, 4.99}
	for period, counts := range [][]int{{900, 850, 930}, {1010, 830, 820}} {
		for price, count := range counts {
			for i := range count {
				// Fees follow the order of the rows, so that each price's mean stays as it was.
				duration, kept := 3+i%5, 1+i/5%9
				row := map[string]string{
					"period":   []string{"before", "after"}[period],
					"value":    fmt.Sprint(prices[price] + float64(max(0, kept-duration))),
					"price":    fmt.Sprint(prices[price]),
					"duration": fmt.Sprint(duration),
				}
				for _, name := range slices.Sorted(maps.Keys(values)) {
					row[name] = fmt.Sprint(dice.IntN(values[name]))
				}
				rows = append(rows, row)
			}
		}
	}
	return rows
}

// meanBy selects the mean payment by price, and by those of the other columns whose bit is set.
func meanBy(payments []map[string]string, others []string, bits int) analyst.Query {
	columns := []string{"period", "value", "price"}
	for i, name := range others {
		if bits>>i&1 == 1 {
			columns = append(columns, name)
		}
	}
	var rows []string
	for _, payment := range payments {
		row := "1"
		for _, name := range columns {
			row += "|" + payment[name]
		}
		rows = append(rows, row)
	}
	return testrows.Query("q1", "base "+strings.Join(columns, " "), rows...)
}

func TestAShiftInTheMixIsFoundBesideAnyOtherDimensions(t *testing.T) {
	others := []string{"store", "staff", "rating", "category", "duration", "customer"}
	for bits := range 1 << len(others) {
		query := meanBy(payments(uint64(bits)), others, bits)
		assert.Equal(t, "price = 0.99", verdict(explain(t, query)), "by %v", query.Columns)
	}
}
