package knowledge

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"analyst"
	"analyst/internal/knowledge/contextfile"
	"analyst/internal/semantic"
	"analyst/internal/warehouse"
)

const (
	// checkEvery is the least time between two looks for changes. A slow catalog is looked at less often, so
	// that a warehouse whose tables change all day does not spend more than a tenth of it describing them.
	checkEvery        = 2 * time.Second
	checkAtLeastEvery = 30 * time.Second
	// reloadEvery picks up new statistics, which change no version.
	reloadEvery = 5 * time.Minute
)

// Catalog is a warehouse login's view of its tables.
type Catalog interface {
	Dialect() *warehouse.Dialect
	Catalog(ctx context.Context) ([]analyst.Table, error)
	CatalogVersion(ctx context.Context) (string, error)
}

// Library keeps one login's Index up to date. It looks for changes when it is asked, so an idle worker is silent.
type Library struct {
	source         Catalog
	paths          []string
	log            *zap.Logger
	definesMetrics bool

	current atomic.Pointer[edition]
	// turn is held while refreshing. The fields below it belong to its holder.
	turn           chan struct{}
	context        contextfile.Context
	contextVersion string
	kept           []contextfile.ReviewedQuery
	catalog        []analyst.Table
	catalogVersion string
	catalogRead    time.Time
	problems       []semantic.Problem
}

type edition struct {
	index     *Index
	goodUntil time.Time
}

// NewLibrary reads the context files at once, and the catalog when it is first needed.
func NewLibrary(source Catalog, contextPaths []string, log *zap.Logger) (*Library, error) {
	l := &Library{source: source, paths: contextPaths, log: log, turn: make(chan struct{}, 1)}
	l.contextVersion = contextfile.Version(contextPaths)
	var err error
	l.context, err = contextfile.Load(contextPaths)
	l.definesMetrics = len(l.context.Semantic.Metrics)+len(l.context.Semantic.Problems) > 0
	return l, err
}

// Index returns the present index. While one caller refreshes it, the others go on with the last one.
func (l *Library) Index(ctx context.Context) (*Index, error) {
	last := l.current.Load()
	if last != nil && (time.Now().Before(last.goodUntil) || len(l.turn) > 0) {
		return last.index, nil
	}
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if newer := l.current.Load(); newer != last {
		return newer.index, nil
	}

	started := time.Now()
	catalogChanged, err := l.refreshCatalog(ctx)
	if err != nil {
		return nil, err
	}
	next := &edition{}
	contextChanged := l.refreshContext()
	switch {
	case last == nil || contextChanged:
		next.index = l.newIndex()
	case catalogChanged:
		next.index = l.compile(last.index.WithCatalog(l.catalog))
	default:
		next.index = last.index
	}
	next.goodUntil = time.Now().Add(min(max(checkEvery, 10*time.Since(started)), checkAtLeastEvery))
	l.current.Store(next)
	return next.index, nil
}

func (l *Library) newIndex() *Index { return l.compile(NewIndex(l.catalog, l.withKept())) }

// compile names each definition that cannot be compiled, when it first cannot.
func (l *Library) compile(index *Index) *Index {
	index = index.CompiledFor(l.source.Dialect())
	for _, problem := range index.Metrics.Problems {
		if !slices.Contains(l.problems, problem) {
			l.log.Warn("a definition is not compiled", zap.String("place", problem.Place), zap.String("reason", problem.Reason))
		}
	}
	l.problems = index.Metrics.Problems
	return index
}

// DefinesMetrics reports whether the context had anything to compile when the library was made.
func (l *Library) DefinesMetrics() bool { return l.definesMetrics }

func (l *Library) refreshCatalog(ctx context.Context) (changed bool, err error) {
	version, err := l.source.CatalogVersion(ctx)
	if err != nil || version == l.catalogVersion && time.Since(l.catalogRead) < reloadEvery {
		return false, err
	}
	catalog, err := l.source.Catalog(ctx)
	if err != nil {
		return false, err
	}
	l.catalog, l.catalogVersion, l.catalogRead = catalog, version, time.Now()
	return true, nil
}

// refreshContext keeps the last good context when a file is malformed, as it may be halfway through an edit.
func (l *Library) refreshContext() (changed bool) {
	version := contextfile.Version(l.paths)
	if version == l.contextVersion {
		return false
	}
	l.contextVersion = version
	loaded, err := contextfile.Load(l.paths)
	if err != nil {
		l.log.Error("the changed context is malformed, so the last good one stays in use", zap.Error(err))
		return false
	}
	l.context = loaded
	l.log.Info("read the changed context")
	return true
}
