// Package gym is an environment in which an agent investigates a generated shop by SQL, and is scored.
package gym

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"analyst"
	"analyst/internal/local/demo"
	"analyst/internal/warehouse"
)

const (
	queryTimeout = 2 * time.Second * slowdown
	maxCellBytes = 64 << 10
	// idleWorlds are kept for reuse, beside those that episodes hold.
	idleWorlds = 64
)

// Gym makes episodes. Their data lives in temporary files, so an open episode takes next to no memory.
type Gym struct {
	dir    string
	worlds *lru.Cache[uint64, func() (*world, error)]
	// building bounds the generated rows that are in memory at once.
	building chan struct{}
}

// New returns a gym, which must be closed.
func New() (*Gym, error) {
	worlds, err := lru.New[uint64, func() (*world, error)](idleWorlds)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "analyst-gym-")
	return &Gym{dir, worlds, make(chan struct{}, runtime.GOMAXPROCS(0))}, err
}

// Close removes the gym's files.
func (g *Gym) Close() { _ = os.RemoveAll(g.dir) }

// world is one seed's shop.
type world struct {
	warehouse.Warehouse
	// trusted is the same data with a long timeout and connections of its own, for the tasks' own SQL.
	trusted warehouse.Warehouse
	tables  []analyst.Table
	schema  string
	truths  sync.Map
}

func (g *Gym) world(seed uint64) (*world, error) {
	build := sync.OnceValues(func() (*world, error) { return g.build(seed) })
	if earlier, found, _ := g.worlds.PeekOrAdd(seed, build); found {
		build = earlier
	}
	built, err := build()
	if err != nil {
		g.worlds.Remove(seed)
	}
	return built, err
}

func (g *Gym) build(seed uint64) (*world, error) {
	g.building <- struct{}{}
	defer func() { <-g.building }()
	file, err := os.CreateTemp(g.dir, "*.db")
	if err != nil {
		return nil, err
	}
	w := &world{}
	runtime.AddCleanup(w, func(path string) { _ = os.Remove(path) }, file.Name())
	url, err := demo.WriteFile(file.Name(), demo.Shop(seed, storyOf(seed)))
	if err := errors.Join(file.Close(), err); err != nil {
		return nil, fmt.Errorf("write the data of seed %d: %w", seed, err)
	}

	config := warehouse.Config{Name: "gym", URL: url, Timeout: queryTimeout, MaxCellBytes: maxCellBytes}
	if w.Warehouse, err = warehouse.Open(config); err != nil {
		return nil, err
	}
	config.Timeout = time.Hour
	if w.trusted, err = warehouse.Open(config); err != nil {
		return nil, err
	}
	if w.tables, err = w.trusted.Catalog(context.Background()); err != nil {
		return nil, err
	}
	w.schema = w.describe()
	return w, nil
}

// storyOf takes its bad products from different categories, so that they cannot make one the most returned.
func storyOf(seed uint64) demo.Story {
	dice := rand.New(rand.NewPCG(seed, 2))
	pick := func(options []string) string { return options[dice.IntN(len(options))] }
	story := demo.Story{
		FallenCategory: pick(demo.Categories), FallenRegion: pick(demo.Regions), GrowingSegment: pick(demo.Segments),
		ReturnedCategory: pick(demo.Categories), ReturnReason: pick(demo.ReturnReasons),
	}
	for _, category := range dice.Perm(len(demo.Categories))[:3] {
		story.BadProducts = append(story.BadProducts, category*demo.ProductsPerCategory+1+dice.IntN(demo.ProductsPerCategory))
	}
	return story
}

// truth runs one of the tasks' own queries, once.
func (w *world) truth(ctx context.Context, sql string) (analyst.Query, error) {
	if known, ok := w.truths.Load(sql); ok {
		return known.(analyst.Query), nil
	}
	query, err := w.trusted.Query(ctx, sql)
	if query.Error != nil {
		return query, errors.New(query.Error.Message)
	}
	if err == nil {
		w.truths.Store(sql, query)
	}
	return query, err
}

func (w *world) describe() string {
	var text strings.Builder
	text.WriteString(w.Dialect().Name + ". Dates are ISO text, from 2024-01-01 to 2025-12-31. A discount is a fraction. " +
		"An order's total_amount is the sum of its lines. A return is of one line, named by order_id and product_id.\n")
	for _, table := range w.tables {
		var columns []string
		for _, column := range table.Columns {
			columns = append(columns, column.Name+" "+column.Type)
		}
		fmt.Fprintf(&text, "\n%s (%s): %d rows", table.Name, strings.Join(columns, ", "), *table.RowEstimate)
	}
	return text.String()
}

// Catalog was read when the world was built, free of the short limit on an episode's queries.
func (w *world) Catalog(context.Context) ([]analyst.Table, error) { return slices.Clone(w.tables), nil }
