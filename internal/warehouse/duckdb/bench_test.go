//go:build linux

package duckdb_test

import (
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"analyst/internal/warehouse"

	"github.com/stretchr/testify/require"
)

var gigabytes = flag.Int("gigabytes", 10, "the size of BenchmarkTenTimesTheRows' file")

// writeSales makes a CSV file of about 1 GB, or of several copies of its rows.
func writeSales(b *testing.B, copies int) (path string) {
	path = filepath.Join(b.TempDir(), "sales.csv")
	createDatabase(b, `COPY (
		SELECT i + 1 AS order_id, DATE '2023-01-01' + (hash(i) % 900)::int AS ordered,
			['North', 'South', 'East', 'West'][1 + (hash(i + 1) % 4)::int] AS region,
			'customer ' || hash(i + 2) % 200000 AS customer, 'SKU-' || hash(i + 3) % 5000 AS sku,
			1 + hash(i + 4) % 20 AS units, ((hash(i + 5) % 1000000) / 100)::decimal(10, 2) AS revenue,
			TIMESTAMP '2023-01-01' + to_seconds((hash(i + 6) % 80000000)::bigint) AS shipped
		FROM range(13000000) numbers (i)) TO '`+path+`'`)

	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND, 0)
	require.NoError(b, err)
	defer file.Close()
	info, err := file.Stat()
	require.NoError(b, err)
	const header = int64(len("order_id,ordered,region,customer,sku,units,revenue,shipped\n"))
	for range copies - 1 {
		_, err := io.Copy(file, io.NewSectionReader(file, header, info.Size()-header))
		require.NoError(b, err)
	}
	return path
}

var questions = []string{
	"SELECT region, sum(revenue) FROM sales GROUP BY 1 ORDER BY 1",
	"SELECT date_trunc('month', ordered), count(*), avg(units) FROM sales GROUP BY 1 ORDER BY 1",
	"SELECT customer, sum(revenue * units) FROM sales GROUP BY 1 ORDER BY 2 DESC LIMIT 10",
}

// cost is by the clock, and in the CPU time of this process and its living children, which other work disturbs less.
type cost struct{ wall, cpu time.Duration }

func measure(b *testing.B, work func()) cost {
	spent := func() time.Duration {
		var usage syscall.Rusage
		var total int64
		for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
			require.NoError(b, syscall.Getrusage(who, &usage))
			total += usage.Utime.Nano() + usage.Stime.Nano()
		}
		for _, pid := range children(b) {
			total += int64(cpuTicks(pid)) * int64(10*time.Millisecond)
		}
		return time.Duration(total)
	}
	before, started := spent(), time.Now()
	work()
	return cost{time.Since(started), spent() - before}
}

func report(b *testing.B, name string, ours, bare cost) {
	b.Logf("%s: %.2f s against %.2f s (%.2f times); in CPU time %.2f s against %.2f s (%.2f times)", name,
		ours.wall.Seconds(), bare.wall.Seconds(), ours.wall.Seconds()/bare.wall.Seconds(),
		ours.cpu.Seconds(), bare.cpu.Seconds(), ours.cpu.Seconds()/bare.cpu.Seconds())
}

func BenchmarkAGigabyteOfCSV(b *testing.B) {
	const imports, rounds = 5, 9
	path := writeSales(b, 1)
	var bare *owner
	var config warehouse.Config
	var ours, bares []cost
	for range imports {
		bare, config = openAsOwner(b, filepath.Join(b.TempDir(), "bare.duckdb")), configFor(b, "file://"+path)
		defer bare.close()
		bares = append(bares, measure(b, func() {
			bare.exec(fmt.Sprintf("CREATE TABLE sales AS FROM read_csv('%s'); CHECKPOINT; %s", path, questions[0]))
		}))
		ours = append(ours, measure(b, func() { openWith(b, config).rows(questions[0]) }))
	}
	report(b, "the first answer", median(ours), median(bares))

	var later client
	b.Logf("a later start, to its first answer: %s", measure(b, func() {
		later = openWith(b, config)
		later.rows(questions[0])
	}).wall)

	// DuckDB's own import makes doubles of amounts, and ours exact decimals.
	bare.exec("CREATE TABLE exact AS SELECT * REPLACE (revenue::decimal(18, 2) AS revenue) FROM sales; CHECKPOINT")
	for _, sql := range questions {
		var ours, onDoubles, onDecimals []cost
		for range rounds {
			ours = append(ours, measure(b, func() { later.rows(sql) }))
			onDoubles = append(onDoubles, measure(b, func() { bare.exec(sql) }))
			onDecimals = append(onDecimals, measure(b, func() { bare.exec(strings.Replace(sql, "sales", "exact", 1)) }))
		}
		name := strings.Split(sql, " FROM")[0]
		report(b, name+", beside doubles", median(ours), median(onDoubles))
		report(b, name+", beside decimals", median(ours), median(onDecimals))
	}
}

func median(costs []cost) (middle cost) {
	slices.SortFunc(costs, func(a, b cost) int { return int(a.wall - b.wall) })
	middle.wall = costs[len(costs)/2].wall
	slices.SortFunc(costs, func(a, b cost) int { return int(a.cpu - b.cpu) })
	middle.cpu = costs[len(costs)/2].cpu
	return middle
}

func BenchmarkTenTimesTheRows(b *testing.B) {
	config := configFor(b, "file://"+writeSales(b, *gigabytes))
	config.Timeout = time.Hour
	var peak atomic.Int64
	go func() {
		for b.Context().Err() == nil {
			for _, pid := range children(b) {
				peak.Store(max(peak.Load(), int64(statusOf(pid, "RssAnon"))))
			}
			time.Sleep(20 * time.Millisecond)
		}
	}()

	w := openWith(b, config)
	var rows string
	took := measure(b, func() { rows = w.rows("SELECT count(*) FROM sales") })
	b.Logf("%s rows imported in %s; a child took at most %d MiB", rows, took.wall.Round(time.Second), peak.Swap(0)>>10)
	for _, sql := range questions {
		w.rows(sql)
	}
	b.Logf("in the queries, a child took at most %d MiB", peak.Load()>>10)
}
