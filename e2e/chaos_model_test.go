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

func (m *chaosModel) reply(r modeltest.Request) modeltest.Response {
	worker := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	response, step := modeltest.Query("SELECT 2 * "+r.Question, "SELECT 3 * "+r.Question), 1
	switch len(r.Results) {
	case 2:
		response, step = modeltest.Query(fmt.Sprintf("SELECT %s + %s + 1", r.Cell(0, 0, 0), r.Cell(1, 0, 0))), 4
	case 3:
		response, step = modeltest.Say(r.Cell(2, 0, 0)), 6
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
