//go:build chaos

package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"analyst/internal/testing/modeltest"
)

// chaosModel answers question n with 5n+1, which it works out from three queries over three calls.
type chaosModel struct {
	url string

	mutex    sync.Mutex
	dice     *rand.Rand
	requests []modelRequest
	open     map[string]int
	faults   map[string]int
}

type modelRequest struct {
	question, worker string
	// step is the number that the reply will be saved under.
	step int
	at   time.Time
}

func startChaosModel(t *testing.T, seed uint64) *chaosModel {
	m := &chaosModel{dice: rand.New(rand.NewPCG(seed, 1)), open: map[string]int{}, faults: map[string]int{}}
	m.url = modeltest.Serve(t, m.reply)
	return m
}

func (m *chaosModel) openCalls(worker string) int {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.open[worker]
}

// factorsFile adds up to 2, if its decimal commas and its total are read rightly.
const factorsFile = "part;factor\na;0,5\nb;1,5\nTotal;2\n"

// useScratch takes the 2 from the attached file, and adds up the two results as tables.
func useScratch(r modeltest.Request, response *modeltest.Response) {
	var sql string
	switch len(r.Results) {
	case 0:
		sql = "SELECT CAST(sum(factor) * " + r.Question + " AS bigint) FROM factors"
	case 2:
		sql = fmt.Sprintf("SELECT (FROM %s) + (FROM %s) + 1", gjson.Get(r.Results[0], "query_id"), gjson.Get(r.Results[1], "query_id"))
	default:
		return
	}
	response.Calls[0] = modeltest.Use("query_scratch", map[string]string{"sql": sql}).Calls[0]
}

func (m *chaosModel) reply(r modeltest.Request) modeltest.Response {
	worker := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	response, step := modeltest.Query("SELECT 2 * "+r.Question, "SELECT 3 * "+r.Question), 1
	switch len(r.Results) {
	case 2:
		response, step = modeltest.Query(fmt.Sprintf("SELECT %s + %s + 1", r.Cell(0, 0, 0), r.Cell(1, 0, 0))), 4
	case 3:
		response, step = modeltest.Say(r.Cell(2, 0, 0)), 6
	}
	if strings.Contains(r.Briefing, "From factors.csv") {
		useScratch(r, &response)
	}

	m.mutex.Lock()
	m.requests = append(m.requests, modelRequest{r.Question, worker, step, time.Now()})
	m.open[worker]++
	thinking := time.Duration(50+m.dice.IntN(250)) * time.Millisecond
	switch m.dice.IntN(50) {
	case 0:
		m.faults["429"]++
		response = modeltest.Fail(http.StatusTooManyRequests, "rate_limit_exceeded", "Slow down.")
		response.Header = http.Header{"Retry-After": {"1"}}
	case 1:
		m.faults["500"]++
		response = modeltest.Fail(http.StatusInternalServerError, "server_error", "Oops.")
	case 2:
		m.faults["cut stream"]++
		response = modeltest.Response{Text: "Half an answer", Cut: true}
	}
	m.mutex.Unlock()

	time.Sleep(thinking)
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.open[worker]--
	return response
}
