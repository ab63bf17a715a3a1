//go:build chaos

package e2e

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/address"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

// auditTriggers record every change of status and every step, so that the checks need not trust the final rows.
const auditTriggers = `
	CREATE TABLE changes (id uuid, was text, became text);
	CREATE FUNCTION note_change() RETURNS trigger LANGUAGE plpgsql AS
		'BEGIN INSERT INTO public.changes VALUES (NEW.id, OLD.status, NEW.status); RETURN NULL; END';
	CREATE TRIGGER audit AFTER UPDATE OF status ON analyst.investigations FOR EACH ROW EXECUTE FUNCTION note_change();
	ALTER TABLE analyst.steps ADD saved_at timestamptz DEFAULT clock_timestamp()`

func (a *arena) count(sql string) (count int) {
	require.NoError(a.t, a.state.QueryRow(a.t.Context(), sql).Scan(&count))
	return count
}

func (a *arena) audit(accepted []string) {
	t := a.t
	all := len(accepted) + a.count("SELECT count(*) FROM analyst.runs")
	assert.Equal(t, all, a.count("SELECT count(*) FROM analyst.investigations"), "investigations for submits and ticks")
	assert.Zero(t, a.count("SELECT count(*) FROM changes WHERE was NOT IN ('queued', 'running')"), "changes of status after an ending")
	assert.Equal(t, all, a.count("SELECT count(*) FROM changes WHERE became NOT IN ('queued', 'running')"), "endings")
	assert.Zero(t, a.count(`
		SELECT count(*) FROM analyst.investigations later JOIN analyst.investigations earlier USING (session_id)
		WHERE later.turn > earlier.turn AND (later.started_at < earlier.ended_at OR later.question::int < earlier.question::int)`),
		"turns that started before an earlier one ended")
	a.auditAnswers(accepted)
	afterWaking := a.auditModelRequests()

	resumed := a.count("SELECT count(*) FROM analyst.investigations WHERE lost_leases > 0")
	assert.Positive(t, resumed, "no fault hit a running investigation, so this run shows nothing")
	t.Logf("%d investigations, %d of them resumed after a lost lease; faults: %v; model faults: %v; "+
		"%d model requests, %d of them sent by a worker as it woke", len(accepted), resumed, a.faults, a.model.faults, len(a.model.requests), afterWaking)

	const withFiles = `SELECT count(*) FROM analyst.investigations WHERE session_id IN (SELECT session_id FROM analyst.attachments)`
	assert.Equal(t, 2*a.count(withFiles), a.count(`SELECT count(*) FROM analyst.steps WHERE body->'query'->>'scratch' = 'true'`))
	t.Logf("%d had an attached file, and %d of those took more than one attempt", a.count(withFiles), a.count(withFiles+" AND attempt > 1"))
}

// auditAnswers checks each answer in Postgres, in the results stream as it is after the wipes, and at the subscriber.
func (a *arena) auditAnswers(accepted []string) {
	js := stacktest.JetStream(a.t, a.nats.URL())
	for n, id := range accepted {
		var outcome analyst.Outcome
		var user string
		var steps int
		require.NoError(a.t, a.state.QueryRow(a.t.Context(), `
			SELECT outcome, user_name, (SELECT count(*) FROM analyst.steps WHERE investigation_id = id)
			FROM analyst.investigations WHERE id = $1`, id).Scan(&outcome, &user, &steps))
		require.Equal(a.t, strconv.Itoa(5*n+1), outcome.Answer, "%s: %v", id, outcome.Error)
		require.Equal(a.t, 7, steps, id)
		stacktest.AwaitPublished(a.t, js, address.ResultSubject(analyst.Identity{Team: "team", User: user, Warehouse: "default"}, id))
		line := fmt.Sprintf("%s succeeded %q\n", id, outcome.Answer)
		testenv.Await(a.t, "the subscriber to print "+line, func() bool { return strings.Contains(a.subscriber.stdout.String(), line) })
	}
}

// auditModelRequests checks that no reply was requested after it was saved. A worker that froze just before
// sending a request cannot know better when it wakes; those requests are counted instead.
func (a *arena) auditModelRequests() (afterWaking int) {
	rows, _ := a.state.Query(a.t.Context(), `
		SELECT question || '/' || number, saved_at FROM analyst.steps JOIN analyst.investigations ON id = investigation_id`)
	savedAt := map[string]time.Time{}
	var step string
	var at time.Time
	_, err := pgx.ForEachRow(rows, []any{&step, &at}, func() error { savedAt[step] = at; return nil })
	require.NoError(a.t, err)

	for _, request := range a.model.requests {
		saved := savedAt[fmt.Sprint(request.question, "/", request.step)]
		switch {
		case request.at.Before(saved):
		case slices.ContainsFunc(a.freezes, func(f freeze) bool {
			return f.worker == request.worker && saved.After(f.from) && request.at.Before(f.until.Add(time.Second))
		}):
			afterWaking++
		default:
			a.t.Errorf("step %d of question %s was saved at %s and requested again at %s", request.step, request.question, saved, request.at)
		}
	}
	return afterWaking
}
