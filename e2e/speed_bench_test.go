package e2e

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"analyst/api"
	"analyst/internal/local/demo"
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

const (
	inFlight      = 64
	benchQuestion = "What is the name and price of product 7?"
)

// lookUp makes two model calls and one query of an investigation, and states a figure that must be traced.
func lookUp(r modeltest.Request) modeltest.Response {
	if len(r.Results) == 0 {
		return modeltest.Query("SELECT name, unit_price FROM shop.products WHERE product_id = 7")
	}
	return modeltest.Say(r.Cell(0, 0, 0) + " costs $" + r.Cell(0, 0, 1) + ".\n\n## Assumptions\n- The list price, before any discount.")
}

// rig is an API process on the demo warehouse, to which workers can be added.
type rig struct {
	shell
	b     *testing.B
	state *pgxpool.Pool
	api   *process
	users []stacktest.User
	asked atomic.Int64
}

func newRig(b *testing.B, script modeltest.Script) *rig {
	http.DefaultTransport.(*http.Transport).MaxIdleConnsPerHost = inFlight
	database := testenv.Database(b)
	require.NoError(b, demo.Install(b.Context(), testenv.Postgres(b).URL("postgres"), testenv.Password, time.Now().UTC()))
	r := &rig{b: b, state: testenv.Pool(b, database), shell: newShell(b,
		"ANALYST_PPROF=true", "DATABASE_URL="+database, "NATS_URL="+testenv.NATS(b).URL(), "OPENAI_BASE_URL="+modeltest.Serve(b, script),
		"WAREHOUSE_URL="+testenv.Postgres(b).LoginURL(demo.Reader, testenv.Password, demo.Database),
		"DATA_AGENT_CONTEXT="+stacktest.WriteFile(b, "context.yaml", string(demo.ContextFile(time.Now()))))}
	r.run(0, "migrate")
	var url string
	r.api, url = r.startAPI()
	for i := range 8 {
		r.users = append(r.users, r.newUser(url, "growth", fmt.Sprint("user", i)))
	}
	return r
}

// call decodes nothing, since the clients share the cores with what they measure.
func (r *rig) call(user stacktest.User, method, path string, body any) []byte {
	response, err := user.Open(r.b.Context(), method, path, nil, body)
	require.NoError(r.b, err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	require.NoError(r.b, err)
	return reply
}

func (r *rig) submit() (stacktest.User, string) {
	user := r.users[int(r.asked.Add(1))%len(r.users)]
	return user, gjson.GetBytes(r.call(user, "POST", "/v1/investigations", api.Submission{Question: benchQuestion}), "id").Str
}

func (r *rig) investigate() {
	user, id := r.submit()
	if reply := r.call(user, "GET", "/v1/investigations/"+id+"?wait=60", nil); gjson.GetBytes(reply, "figures.0.status").Str != "traced" {
		r.b.Errorf("not answered: %s", reply)
	}
}

func (r *rig) number(sql string) (n float64) {
	require.NoError(r.b, r.state.QueryRow(r.b.Context(), sql).Scan(&n))
	return n
}

func (r *rig) exec(sql string, args ...any) {
	_, err := r.state.Exec(r.b.Context(), sql, args...)
	require.NoError(r.b, err)
}

func (r *rig) awaitIdle() {
	for r.number("SELECT count(*) FROM analyst.investigations WHERE status = 'queued' OR status = 'running'") > 0 {
		time.Sleep(200 * time.Millisecond)
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// perSecond keeps inFlight of them going for a while.
func perSecond(investigate func()) float64 {
	var done atomic.Int64
	var clients sync.WaitGroup
	began := time.Now()
	for range inFlight {
		clients.Go(func() {
			for ; time.Since(began) < 5*time.Second; done.Add(1) {
				investigate()
			}
		})
	}
	clients.Wait()
	return float64(done.Load()) / time.Since(began).Seconds()
}

func idleMilliseconds(investigate func()) float64 {
	var taken []float64
	for range 100 {
		time.Sleep(5 * time.Millisecond)
		began := time.Now()
		investigate()
		taken = append(taken, time.Since(began).Seconds()*1000)
	}
	return median(taken)
}

// compare measures two things in turns, after a round to warm up, and reports their medians.
func compare[T any](b *testing.B, unit string, measure func(T) float64, base string, baseline, ours T) {
	var baselines, results []float64
	for range 4 {
		baselines, results = append(baselines, measure(baseline)), append(results, measure(ours))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(baselines[1:]), base+"-"+unit)
	b.ReportMetric(median(results[1:]), unit)
	b.ReportMetric(median(results[1:])/median(baselines[1:]), "times-"+base)
}

func BenchmarkSpeedAgainstTheFloor(b *testing.B) {
	floor, r := startFloor(b), newRig(b, lookUp)
	r.startWorker()
	b.Run("busy", func(b *testing.B) { compare(b, "per-s", perSecond, "floor", floor, r.investigate) })
	b.Run("idle", func(b *testing.B) { compare(b, "ms", idleMilliseconds, "floor", floor, r.investigate) })
}

var profiles = flag.String("profiles", "", "a folder for the CPU profiles that BenchmarkProfile takes")

// BenchmarkProfile profiles the API and a worker under the busy load.
func BenchmarkProfile(b *testing.B) {
	r := newRig(b, lookUp)
	processes := map[string]*process{"api": r.api, "worker": r.startWorker()}
	perSecond(r.investigate)
	var fetching sync.WaitGroup
	for name, p := range processes {
		url := p.opsURL() + "/debug/pprof/profile?seconds=5"
		fetching.Go(func() {
			assert.NoError(b, os.WriteFile(filepath.Join(cmp.Or(*profiles, b.TempDir()), name+".pprof"), []byte(get(b, url)), 0o600))
		})
	}
	b.ReportMetric(perSecond(r.investigate), "per-s")
	fetching.Wait()
}

// BenchmarkSpeedOfWaiting holds 2,000 investigations in their second model call for two leases.
func BenchmarkSpeedOfWaiting(b *testing.B) {
	const waiting, hold = 2000, 30 * time.Second
	var arrived atomic.Int64
	release := make(chan struct{})
	r := newRig(b, func(request modeltest.Request) modeltest.Response {
		if len(request.Results) > 0 {
			arrived.Add(1)
			<-release
		}
		return lookUp(request)
	})
	worker := r.with(fmt.Sprint("ANALYST_CONCURRENCY=", waiting), "PGAPPNAME=waiting").startWorker()
	for range waiting {
		r.submit()
	}
	testenv.Await(b, "all to be waiting", func() bool { return arrived.Load() == waiting })
	connections := 0.0
	for end := time.Now().Add(hold); time.Now().Before(end); time.Sleep(time.Second) {
		connections = max(connections, r.number("SELECT count(*) FROM pg_stat_activity WHERE application_name = 'waiting'"))
	}
	close(release)
	r.awaitIdle()
	require.EqualValues(b, waiting, r.number("SELECT count(*) FROM analyst.investigations WHERE status = 'succeeded'"))
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(testenv.PeakMegabytes(b, worker.Process.Pid), "peak-MB")
	b.ReportMetric(connections, "connections")
	b.ReportMetric(r.number("SELECT sum(lost_leases) FROM analyst.investigations"), "lost-leases")
}

func BenchmarkSpeedOfFourWorkers(b *testing.B) {
	r := newRig(b, func(request modeltest.Request) modeltest.Response {
		time.Sleep(time.Second)
		return lookUp(request)
	})
	// Each worker is given eight rounds of its 64 slots, of which the first two and the last are not saturated throughout.
	drain := func(workers int) float64 {
		r.exec("TRUNCATE analyst.sessions CASCADE")
		for range workers * inFlight * 8 {
			r.submit()
		}
		r.awaitIdle()
		return r.number(fmt.Sprintf(`
			SELECT (count(*) - 1) / extract(epoch FROM max(ended_at) - min(ended_at))
			FROM (SELECT ended_at FROM analyst.investigations WHERE status = 'succeeded' ORDER BY 1 OFFSET 2 * %d LIMIT 5 * %[1]d + 1) steady`, workers*inFlight))
	}
	r.startWorker()
	one := drain(1)
	for range 3 {
		r.startWorker()
	}
	four := drain(4)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(one, "one-per-s")
	b.ReportMetric(four, "four-per-s")
	b.ReportMetric(four/one, "times-one")
}

// fill adds investigations of a hundred other users. Ended ones have four steps; queued ones are held back for a day.
func (r *rig) fill(count int, ended bool) {
	r.exec(fmt.Sprintf(`
		SET LOCAL session_replication_role = replica;
		CREATE TEMP TABLE made ON COMMIT DROP AS
			SELECT gen_random_uuid() AS id, 'other' || n %% 100 AS name, now() - interval '1 hour' - n * interval '1 second' AS at
			FROM generate_series(1, %[1]d) n ORDER BY id;
		INSERT INTO analyst.sessions SELECT id, 'growth', name, 'default', 'A question', 1, at, at FROM made;
		INSERT INTO analyst.investigations
			(id, session_id, turn, team, user_name, warehouse, question, sql, blocked, created_at, status, ended_at, published, not_before)
		SELECT id, id, 1, 'growth', name, 'default', '%[3]s', '', false, at, CASE WHEN %[2]t THEN 'succeeded' ELSE 'queued' END,
			CASE WHEN %[2]t THEN at END, %[2]t, now() + interval '1 day' FROM made;
		INSERT INTO analyst.steps (investigation_id, number, body, has_rows) SELECT id, n, '{}', false FROM made, generate_series(0, 3) n WHERE %[2]t`,
		count, ended, benchQuestion))
}

// drainRate runs a worker on the backlog for a while, and counts endings.
func (r *rig) drainRate() float64 {
	const settle, window = 6 * time.Second, 5 * time.Second
	defer r.startWorker().stop(syscall.SIGTERM)
	time.Sleep(settle + window)
	return r.number(fmt.Sprintf("SELECT count(*) FROM analyst.investigations WHERE ended_at > now() - interval '%s'", window)) / window.Seconds()
}

func BenchmarkSpeedOfAFullStore(b *testing.B) {
	empty, full := newRig(b, lookUp), newRig(b, lookUp)
	emptyWorker, fullWorker := empty.startWorker(), full.startWorker()
	full.fill(1_000_000, true)
	full.fill(100_000, false)
	full.exec("VACUUM ANALYZE")
	full.exec("CHECKPOINT")
	b.Run("asking", func(b *testing.B) { compare(b, "per-s", perSecond, "empty", empty.investigate, full.investigate) })
	b.Run("draining", func(b *testing.B) {
		emptyWorker.stop(syscall.SIGTERM)
		fullWorker.stop(syscall.SIGTERM)
		empty.fill(40_000, false) // Enough to last.
		for _, r := range []*rig{empty, full} {
			r.exec("UPDATE analyst.investigations SET not_before = now() WHERE status = 'queued'")
			r.exec("VACUUM ANALYZE analyst.investigations")
		}
		compare(b, "per-s", (*rig).drainRate, "empty", empty, full)
	})
}
