package gym_test

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"analyst/internal/testing/testenv"
)

// BenchmarkSteps counts only steps, though the resets between episodes take time too. The clients share its cores.
func BenchmarkSteps(b *testing.B) {
	const connections, budget = 64, 12
	url := serve(b)
	var sends []func(string) gjson.Result
	reset := func(i int) string {
		return fmt.Sprintf(`{"type": "reset", "data": {"task_id": "strategic_recommendation", "seed": %d}}`, i)
	}
	for i := range connections {
		sends = append(sends, connect(b, url))
		sends[i](reset(i))
	}
	b.ResetTimer()
	var taken atomic.Int64
	var playing sync.WaitGroup
	for i, send := range sends {
		playing.Go(func() {
			for step := 1; taken.Add(1) <= int64(b.N); step++ {
				reply := send(query(fmt.Sprint("SELECT name, category FROM products WHERE product_id = ", 1+step%budget)))
				if assert.EqualValues(b, 1, reply.Get("data.observation.row_count").Int()); step%budget == 0 {
					send(reset(i))
				}
			}
		})
	}
	playing.Wait()
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "steps/s")
}

// BenchmarkOpenEpisodes gives each of 500 episodes a seed of its own, which is the worst case.
func BenchmarkOpenEpisodes(b *testing.B) {
	dir := b.TempDir()
	b.Setenv("TMPDIR", dir)
	url := serve(b)
	for seed := range 500 {
		send := connect(b, url)
		send(fmt.Sprintf(`{"type": "reset", "data": {"seed": %d}}`, seed))
		require.Positive(b, send(query("SELECT * FROM orders")).Get("data.reward").Float())
	}
	files, err := filepath.Glob(filepath.Join(dir, "*", "*"))
	require.NoError(b, err)
	var onDisk int64
	for _, file := range files {
		info, err := os.Stat(file)
		require.NoError(b, err)
		onDisk += info.Size()
	}
	b.ReportMetric(testenv.PeakMegabytes(b, os.Getpid()), "peak-MB")
	b.ReportMetric(float64(onDisk)/1e6, "disk-MB")
}
