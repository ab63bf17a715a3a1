// Package gym is an environment in which an agent investigates a generated shop by SQL, and is scored.
package gym

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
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
	queryTimeout = 2 * time.Second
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
	*warehouse.SQLite
	tables []analyst.Table
	schema string
	truths sync.Map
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
	w := &world{SQLite: warehouse.OpenSQLite(warehouse.Config{Name: "gym", Timeout: queryTimeout}, file.Name(), maxCellBytes)}
	runtime.AddCleanup(w, func(path string) { _ = os.Remove(path) }, file.Name())
	if err := errors.Join(file.Close(), write(file.Name(), demo.Shop(seed, storyOf(seed)))); err != nil {
		return nil, fmt.Errorf("write the data of seed %d: %w", seed, err)
	}
	if w.tables, err = w.Patient().Catalog(context.Background()); err != nil {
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

func write(path string, tables []demo.Table) error {
	db, err := sql.Open("sqlite3", path+"?_journal=OFF&_sync=OFF")
	if err != nil {
		return err
	}
	defer db.Close()
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // It fails after a commit.
	for _, table := range tables {
		// SQLite stores a whole numeric as an integer, which then divides as one, and compares a date column with
		// '2025' as with a number.
		columns := dateType.ReplaceAllString(numericType.ReplaceAllString(table.Columns, "real"), "text")
		if _, err := tx.Exec(fmt.Sprintf("CREATE TABLE %s (%s)", table.Name, columns)); err != nil {
			return err
		}
		row := ",(?" + strings.Repeat(",?", len(table.Rows[0])-1) + ")"
		for rows := range slices.Chunk(table.Rows, 100) {
			if _, err := tx.Exec("INSERT INTO "+table.Name+" VALUES "+strings.Repeat(row, len(rows))[1:], slices.Concat(rows...)...); err != nil {
				return err
			}
		}
	}
	return tx.Commit()
}

var numericType, dateType = regexp.MustCompile(`numeric\(.*?\)`), regexp.MustCompile(`\bdate\b`)

// truth runs one of the tasks' own queries, once.
func (w *world) truth(ctx context.Context, sql string) (analyst.Query, error) {
	if known, ok := w.truths.Load(sql); ok {
		return known.(analyst.Query), nil
	}
	query, err := w.Patient().Query(ctx, sql)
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
	text.WriteString("SQLite. Dates are ISO text, from 2024-01-01 to 2025-12-31. A discount is a fraction. " +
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
